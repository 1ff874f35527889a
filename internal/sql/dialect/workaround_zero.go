package dialect

import (
	"math"
	"strconv"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/syntax"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// The binding has a fault: it reads -0.0 and CAST('-0' AS FLOAT64) as a zero without a sign.

var negativeZeroPattern = lazy.Regexp(`-[0.]+([^0-9.]|$)`)

func isZero(v value.Value) bool {
	return (v.Kind() == value.Float64 || v.Kind() == value.Int64) && v.AsFloat64() == 0
}

// signZeros gives the zeros of a literal the signs that they have in its source, if they can be paired in order.
func signZeros(v value.Value, source string) value.Value {
	if !negativeZeroPattern().MatchString(source) {
		return v
	}
	written, next := writtenZeros(source), 0
	var sign func(value.Value) value.Value
	sign = func(v value.Value) value.Value {
		switch {
		case v.Kind() == value.Array:
			return value.NewArray(each(v.Items(), sign))
		case v.Kind() == value.Struct:
			return value.NewStruct(each(v.Items(), sign))
		case isZero(v):
			next++
			if v.Kind() == value.Float64 && next <= len(written) {
				return value.NewFloat64(written[next-1])
			}
		}
		return v
	}
	if signed := sign(v); next == len(written) {
		return signed
	}
	return v
}

// writtenZeros lists the numbers in a literal's source that are zero, and the strings under a CAST that are.
func writtenZeros(source string) (zeros []float64) {
	root, shift := tryParse("SELECT " + source)
	source = strings.Repeat(" ", shift+len("SELECT ")) + source
	root.Walk(func(n *syntax.Node) bool {
		if !n.Is(syntax.IntLiteral, syntax.FloatLiteral) && (n.Kind != syntax.StringLiteral || n.Parent.Kind != syntax.CastExpression) {
			return true
		}
		number, err := strconv.ParseFloat(strings.Trim(n.In(source), `'"`), 64)
		if n.Kind == syntax.FloatLiteral && n.Parent.Kind == syntax.UnaryExpression && source[n.Parent.Start] == '-' {
			number = math.Copysign(number, -1)
		}
		if err == nil && number == 0 {
			zeros = append(zeros, number)
		}
		return false
	})
	return zeros
}
