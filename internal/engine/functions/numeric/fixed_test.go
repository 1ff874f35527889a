package numeric

import (
	"math/rand/v2"
	"testing"

	"github.com/cockroachdb/apd/v3"
)

func TestExpAndLnAgreeWithTheDecimalLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	wide, narrow := apd.MakeErrDecimal(apd.BaseContext.WithPrecision(100)), apd.MakeErrDecimal(apd.BaseContext.WithPrecision(80))
	agree := func(name string, x, got, want *apd.Decimal) {
		if narrow.Round(got, got).Cmp(narrow.Round(want, want)) != 0 || wide.Err() != nil {
			t.Errorf("%s(%s) = %s, want %s, %v", name, x, got, want, wide.Err())
		}
	}
	for range 30 {
		x := apd.New(1+r.Int64N(1e9), r.Int32N(68)-38)
		agree("ln", x, ln(x), wide.Ln(new(apd.Decimal), x))
		x = apd.New(r.Int64N(2e18)-1e18, -16-r.Int32N(4))
		agree("exp", x, exp(x), wide.Exp(new(apd.Decimal), x))
	}
}

func BenchmarkLn(b *testing.B) {
	for b.Loop() {
		ln(apd.New(123456789, -4))
	}
}
