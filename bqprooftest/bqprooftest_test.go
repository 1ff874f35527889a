package bqprooftest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type recorder []string

func (r *recorder) Log(args ...any)   { *r = append(*r, "log "+fmt.Sprint(args...)) }
func (r *recorder) Skip(args ...any)  { *r = append(*r, "skip "+fmt.Sprint(args...)) }
func (r *recorder) Error(args ...any) { *r = append(*r, "error "+fmt.Sprint(args...)) }

func TestOnlyAPassIsSilent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.yaml")
	err := os.WriteFile(path, []byte(`cases:
- {name: right, sql: SELECT 1 AS n, expect: [{n: 1}]}
- {name: wrong, sql: SELECT 1 AS n, expect: [{n: 2}]}
- {name: later, sql: SELECT 1, expect: ok, skip: not yet}
- {name: unsealed, sql: CALL d.p(), expect: ok}`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	verdicts, err := verdictsOf(t.Context(), []string{path})
	if err != nil {
		t.Fatal(err)
	}
	var got recorder
	for _, verdict := range verdicts.Cases {
		conclude(&got, verdict)
	}
	want := []string{"error " + path + ":3: fail\n1 row missing", "skip " + path + ":4: skip\nnot yet", "error " + path + ":5: unsupported"}
	if len(got) != len(want) {
		t.Fatalf("got %q", got)
	}
	for i := range want {
		if !strings.HasPrefix(got[i], want[i]) {
			t.Errorf("got %q, want %q", got[i], want[i])
		}
	}
}
