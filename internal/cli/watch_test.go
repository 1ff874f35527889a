package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestWatchRerunsWhatASaveAffects(t *testing.T) {
	folder := t.TempDir()
	// Each save renames a new file into place, as many editors do.
	save := func(name, content string) { writeFiles(t, folder, map[string]string{name: content}) }
	save("a.sql", "SELECT 1 AS n")
	save("lib/one.sql", "CREATE FUNCTION lib.one() AS (1)")
	save("a.test.yaml", "{suite: a, cases: [{name: x, file: a.sql, expect: [{n: 1}]}]}")
	save("b.test.yaml", "{suite: b, sources: [lib/**/*.sql], cases: [{name: x, sql: SELECT lib.two() AS n, expect: [{n: 2}]}]}")

	reader, writer := io.Pipe()
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	root := rootCommand()
	root.SetArgs([]string{"run", "--watch", folder})
	root.SetOut(writer)
	root.SetErr(writer)
	go func() { writer.CloseWithError(root.ExecuteContext(ctx)) }()
	lines := bufio.NewScanner(reader)
	expectRun := func(wanted ...string) {
		t.Helper()
		var run string
		for lines.Scan() && !strings.HasPrefix(lines.Text(), "watching") {
			run += lines.Text() + "\n"
		}
		for _, each := range wanted {
			if !strings.Contains(run, each) {
				t.Fatalf("want %q in\n%s", each, run)
			}
		}
	}

	expectRun("running 2 suites", "ok    a", "FAIL  b")
	save("a.sql", "SELECT 10 AS n")
	expectRun("running 1 suite", "FAIL  a")
	save("lib/deep/two.sql", "CREATE FUNCTION lib.two() AS (2)")
	expectRun("running 1 suite", "ok    b")
	save("c.test.yaml", "{suite: c, cases: [{name: x, file: later.sql, expect: ok}]}")
	expectRun("running 1 suite", "cannot read")
	save("later.sql", "SELECT 1")
	expectRun("running 1 suite", "ok    c")
	if err := os.Remove(filepath.Join(folder, "a.test.yaml")); err != nil {
		t.Fatal(err)
	}
	save("bqproof.yaml", "dataset: lib")
	expectRun("running 2 suites", "ok    b", "ok    c")

	stop()
	if _, err := io.Copy(io.Discard, reader); err != nil {
		t.Errorf("it ended with %v", err)
	}
}
