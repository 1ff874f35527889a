package mutate

import (
	"flag"
	"path/filepath"
	"slices"
	"testing"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/judge/order"
	"github.com/bqproof/bqproof/internal/run/pipeline"
	"github.com/bqproof/bqproof/internal/run/report"
	"github.com/bqproof/bqproof/internal/run/runner"
)

var more = flag.String("suites", "", "a pattern of more suites or folders, on which forecasts are held against scripts")

// passing loads the cases that pass.
func passing(t *testing.T, path string) *pipeline.Program {
	t.Helper()
	program, err := pipeline.Load(pipeline.Source{Paths: []string{path}}, pipeline.Options{})
	check(t, err)
	verdicts, err := order.Run(t.Context(), runner.Local{}, program)
	check(t, err)
	passed := map[suite.VerdictID]bool{}
	for _, verdict := range verdicts.Cases {
		passed[suite.VerdictID{Suite: verdict.Suite, Name: verdict.Name}] = verdict.Status == report.Pass
	}
	if verdicts.Passed == 0 {
		t.Skip("no case passes")
	}
	if verdicts.Passed < len(verdicts.Cases) {
		program, err = program.Variant(suite.Select(program.Suites, suite.Selection{Verdicts: passed}))
		check(t, err)
	}
	return program
}

// fails reports whether the verdict that is said to kill a mutant fails in its script.
func fails(t *testing.T, j *judge, m *Mutant) bool {
	t.Helper()
	verdicts, err := j.generate(m, m.cases).Run(t.Context(), j.backend)
	check(t, err)
	passes, isDue := verdicts.Passes()[m.KilledBy]
	return isDue && !passes
}

func TestAForecastIsTheVerdictOfTheScript(t *testing.T) {
	paths, err := filepath.Glob(*more)
	check(t, err)
	own := []string{"../../../cases", "testdata"}
	for _, path := range slices.Concat(own, paths) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			program := passing(t, path)
			caching, err := pipeline.Generate(program.Suites, pipeline.Options{})
			check(t, err)
			j := &judge{backend: runner.Local{}, program: caching}
			mutants, err := j.mutants(t.Context())
			check(t, err)
			check(t, j.baseline(t.Context(), mutants))
			whole := new(*j)
			whole.program = program
			forecaster, settled := newForecaster(caching, j.Timeout), 0
			mutants = slices.DeleteFunc(mutants, func(m *Mutant) bool { return m.Cases == 0 })
			for _, m := range mutants {
				scripted := *m
				check(t, whole.tryScript(t.Context(), &scripted, m.cases))
				if open := forecaster.forecast(t.Context(), m).open; len(open) > 0 {
					check(t, j.tryScript(t.Context(), m, open))
				} else {
					settled++
				}
				if m.Status != scripted.Status || m.KilledBy != scripted.KilledBy && !fails(t, whole, m) {
					t.Errorf("%s:%d: %s\nis forecast as %s %q, but its script says %s %q",
						m.File, m.Line, m.After, m.Status, m.KilledBy, scripted.Status, scripted.KilledBy)
				}
			}
			t.Logf("%d of %d mutants need no script", settled, len(mutants))
			if slices.Contains(own, path) && settled < len(mutants)/2 {
				t.Error("most mutants need a script")
			}
		})
	}
}
