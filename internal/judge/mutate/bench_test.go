package mutate

import (
	"testing"

	"github.com/bqproof/bqproof/internal/run/pipeline"
	"github.com/bqproof/bqproof/internal/run/runner"
)

// BenchmarkMutants mutates the example suites, without loading them.
func BenchmarkMutants(b *testing.B) {
	program, err := pipeline.Load(pipeline.Source{Paths: []string{"../../../cases"}}, pipeline.Options{})
	check(b, err)
	count := 0
	for b.Loop() {
		result, err := Run(b.Context(), runner.Local{}, program, Options{})
		check(b, err)
		count += len(result.Mutants) + result.Invalid
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(count), "ms/mutant")
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
