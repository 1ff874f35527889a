//go:build unix

package engine_test

import (
	"os"
	"os/exec"
	"testing"
	"time"
)

// TestHostZoneIsNeitherUsedNorChanged runs the cases about time again, in a process whose zone is not UTC.
func TestHostZoneIsNeitherUsedNorChanged(t *testing.T) {
	const zone = "Asia/Kolkata"
	if os.Getenv("TZ") == zone {
		if _, offset := time.Now().Zone(); offset == 0 {
			t.Error("the process has lost its time zone")
		}
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "TestSQL/(javascript|temporal)|"+t.Name())
	child.Env = append(os.Environ(), "TZ="+zone)
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
