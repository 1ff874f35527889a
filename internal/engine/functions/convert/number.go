package convert

import (
	"fmt"
	"math"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/engine/fn"
	"github.com/bqproof/bqproof/internal/engine/functions/operators"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// castNumber converts between BOOL and the kinds of number, rounding halves away from zero.
func castNumber(v value.Value, to value.Kind) (value.Value, error) {
	switch to {
	case value.Bool:
		return value.NewBool(v.AsFloat64() != 0), nil
	case value.Float64:
		return value.NewFloat64(v.AsFloat64()), nil
	case value.Int64:
		return toInt64(v)
	}
	name := "BIGNUMERIC"
	if to == value.Numeric {
		name = "numeric"
	}
	if !isFinite(v) {
		return value.Value{}, nonFinite(v, name)
	}
	result, err := value.NewDecimal(to, exactly(v))
	if err != nil {
		return value.Value{}, fmt.Errorf("%s out of range: %s", name, operators.Operand(v))
	}
	return result, nil
}

func isFinite(v value.Value) bool {
	return v.Kind() != value.Float64 || math.Abs(v.Float64()) <= math.MaxFloat64
}

func nonFinite(v value.Value, target string) error {
	return fmt.Errorf("Illegal conversion of non-finite floating point number to %s: %s", target, operators.Operand(v))
}

// exactly returns a finite number as a decimal, with every digit of a FLOAT64's binary value.
func exactly(v value.Value) *apd.Decimal {
	switch v.Kind() {
	case value.Numeric, value.BigNumeric:
		return v.Decimal()
	case value.Float64:
		fraction, exponent := math.Frexp(v.Float64())
		d := apd.New(int64(fraction*(1<<53)), 0)
		exponent -= 53
		if exponent >= 0 {
			d.Coeff.Lsh(&d.Coeff, uint(exponent))
			return d
		}
		// Dividing by 2^n is multiplying by 10^n / 2^n and moving the point.
		d.Coeff.Rsh(d.Coeff.Mul(&d.Coeff, value.PowerOfTen(int32(-exponent))), uint(-exponent))
		d.Exponent = int32(exponent)
		return d
	default:
		return apd.New(v.Int64(), 0)
	}
}

func toInt64(v value.Value) (value.Value, error) {
	switch v.Kind() {
	case value.Float64:
		if !isFinite(v) {
			return value.Value{}, nonFinite(v, "an integer")
		}
		if f := math.Round(v.Float64()); -(1<<63) <= f && f < 1<<63 {
			return value.NewInt64(int64(f)), nil
		}
	case value.Numeric, value.BigNumeric:
		if n, err := value.RoundDecimal(v.Decimal(), 0, apd.RoundHalfUp).Int64(); err == nil {
			return value.NewInt64(n), nil
		}
	default:
		return value.NewInt64(v.Int64()), nil
	}
	return value.Value{}, fmt.Errorf("int64 out of range: %s", operators.Operand(v))
}

// looseNumber is what PARSE_NUMERIC takes: a sign at either end, and commas before the point.
var looseNumber = lazy.Regexp(`^[\s\v]*([+-]?)[\s\v]*((?:,*\d[\d,]*)?(?:\.\d*)?(?:[eE][+-]?\d+)?)[\s\v]*([+-]?)[\s\v]*$`)

func parseDecimal(t *value.Type) func(fn.Call) (fn.Body, error) {
	return fn.Always(func(_ *fn.Env, args []value.Value) (value.Value, error) {
		if parts := looseNumber().FindStringSubmatch(args[0].Str()); parts != nil {
			if v, err := value.Parse(parts[1]+parts[3]+strings.ReplaceAll(parts[2], ",", ""), t, nil); err == nil {
				return v, nil
			}
		}
		return value.Value{}, fmt.Errorf("Invalid input to PARSE_%s: \"%s\"", t, args[0].Str())
	})
}
