package remedy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/bqproof/bqproof/internal/judge/mutate"
	"github.com/bqproof/bqproof/internal/run/pipeline"
	"github.com/bqproof/bqproof/internal/run/runner"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mutated(t *testing.T, path string) (*pipeline.Program, *mutate.Result) {
	t.Helper()
	program, err := pipeline.Load(pipeline.Source{Paths: []string{path}}, pipeline.Options{})
	check(t, err)
	result, err := mutate.Run(t.Context(), runner.Local{}, program, mutate.Options{})
	check(t, err)
	return program, result
}

// No mutant of these suites is harmless, so none may survive once the printed cases are added to the file.
func TestPastedSuggestionsLeaveNoSurvivor(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/weak.txtar")
	check(t, err)
	folder := t.TempDir()
	check(t, txtar.Write(archive, folder))
	paths, err := filepath.Glob(filepath.Join(folder, "*.test.yaml"))
	check(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			program, before := mutated(t, path)
			if before.Survived == 0 {
				t.Fatal("no mutant survives at first")
			}
			check(t, Suggest(t.Context(), runner.Local{}, program, before.Mutants, Options{}))
			text, err := os.ReadFile(path)
			check(t, err)
			var pasted []*mutate.Suggestion
			for _, m := range before.Mutants {
				if m.Status == mutate.Survived && !slices.Contains(pasted, m.Suggestion) {
					pasted, text = append(pasted, m.Suggestion), append(text, m.Suggestion.Indented()...)
				}
			}
			check(t, os.WriteFile(path, text, 0o600))
			t.Logf("%s", text)
			if strings.Contains(string(text), time.Now().UTC().Format(time.DateOnly)) {
				t.Error("a case has today's date")
			}
			_, after := mutated(t, path)
			for i, m := range after.Mutants {
				if m.Status == mutate.Survived {
					t.Errorf("%s still survives: %+v", m.After, before.Mutants[i].Suggestion)
				}
			}
		})
	}
}
