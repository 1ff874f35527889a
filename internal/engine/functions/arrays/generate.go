package arrays

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cockroachdb/apd/v3"

	"github.com/bqproof/bqproof/internal/engine/fn"
	"github.com/bqproof/bqproof/internal/engine/functions/temporal"
	"github.com/bqproof/bqproof/internal/value"
)

// sequence describes a generated array.
type sequence struct {
	name       string
	start, end value.Value
	step       float64 // roughly, in the units of position
	// next gives the element at an index from the one before, or NULL if it is out of its type's range.
	next func(previous value.Value, index int) value.Value
}

func position(v value.Value) float64 {
	if v.Kind() == value.Date || v.Kind() == value.Timestamp {
		return float64(v.Int64())
	}
	return v.AsFloat64()
}

func (s sequence) generate() (value.Value, error) {
	if s.step == 0 {
		return value.Value{}, errors.New("Sequence step cannot be 0.")
	}
	if value.Compare(s.start, s.end) == 0 {
		return value.NewArray([]value.Value{s.start}), nil
	}
	// Rounding can misjudge the length of a sequence far from zero, so the loop checks it too.
	expected := (position(s.end) - position(s.start)) / s.step
	if expected > fn.MaxArrayLength {
		return value.Value{}, fn.ArrayTooLong(s.name)
	}
	pastEnd := int(math.Copysign(1, s.step))
	elements := make([]value.Value, 0, int(max(expected, 0))+1)
	for v := s.start; !v.IsNull() && value.Compare(v, s.end) != pastEnd; v = s.next(v, len(elements)) {
		if len(elements) == fn.MaxArrayLength {
			return value.Value{}, fn.ArrayTooLong(s.name)
		}
		elements = append(elements, v)
	}
	return value.NewArray(elements), nil
}

func generateNumbers(_ *fn.Env, args []value.Value) (value.Value, error) {
	s := sequence{name: "GENERATE_ARRAY", start: args[0], end: args[1], step: 1}
	if len(args) > 2 {
		s.step = args[2].AsFloat64()
	}
	switch kind := s.start.Kind(); kind {
	case value.Int64:
		step := int64(1)
		if len(args) > 2 {
			step = args[2].Int64()
		}
		s.next = func(previous value.Value, _ int) value.Value {
			if sum := previous.Int64() + step; (sum > previous.Int64()) == (step > 0) {
				return value.NewInt64(sum)
			}
			return value.Value{}
		}
	case value.Float64:
		if math.IsNaN(s.start.Float64()) || math.IsNaN(s.end.Float64()) || math.IsNaN(s.step) {
			return value.Value{}, errors.New("Sequence start, end, and step cannot be NaN.")
		}
		if math.IsInf(s.step, 0) {
			return value.Value{}, errors.New("Sequence step cannot be +/-inf.")
		}
		s.next = func(_ value.Value, index int) value.Value {
			return value.NewFloat64(s.start.Float64() + float64(float64(index)*s.step)) // the conversion forbids a fused add
		}
	default:
		step := apd.New(1, 0)
		if len(args) > 2 {
			step = args[2].Decimal()
		}
		s.next = func(previous value.Value, _ int) value.Value {
			var sum apd.Decimal
			_, _ = apd.BaseContext.Add(&sum, previous.Decimal(), step) // exact, so it cannot fail
			next, _ := value.NewDecimal(kind, &sum)
			return next
		}
	}
	return s.generate()
}

var (
	daysIn   = map[string]float64{"DAY": 1, "WEEK": 7, "MONTH": 30, "QUARTER": 91, "YEAR": 365}
	microsIn = map[string]float64{
		"MICROSECOND": 1, "MILLISECOND": 1000, "SECOND": value.MicrosPerSecond,
		"MINUTE": value.MicrosPerMinute, "HOUR": value.MicrosPerHour, "DAY": value.MicrosPerDay,
	}
)

// generateMoments is GENERATE_DATE_ARRAY or GENERATE_TIMESTAMP_ARRAY, given the function that adds an interval
// to an element and the rough length of each part that it allows. Each element is the one before plus the step,
// so a day of the month that February cuts short stays short.
func generateMoments(name, adder string, partLengths map[string]float64) func(fn.Call) (fn.Body, error) {
	return func(call fn.Call) (fn.Body, error) {
		scalars := temporal.Family().Scalars
		add := scalars[slices.IndexFunc(scalars, func(s fn.Scalar) bool { return s.Name == adder })]
		count, part := value.NewInt64(1), value.NewString("DAY")
		if len(call.Args) > 3 && call.Args[3].Constant != nil {
			part = *call.Args[3].Constant
		}
		if partLengths[part.Str()] == 0 {
			return nil, fmt.Errorf("%s does not support the %s date part", name, part.Str())
		}
		addStep, err := add.Bind(fn.Call{Name: add.Name, Result: call.Result.Elem, Args: []fn.Arg{
			{Type: call.Result.Elem}, {Type: value.Int64Type}, {Type: value.StringType, Constant: &part},
		}})
		return func(env *fn.Env, args []value.Value) (value.Value, error) {
			operands := []value.Value{{}, count, part}
			if len(args) > 2 {
				operands[1] = args[2]
			}
			step := float64(operands[1].Int64()) * partLengths[part.Str()]
			return sequence{name, args[0], args[1], step, func(previous value.Value, _ int) value.Value {
				operands[0] = previous
				next, _ := addStep(env, operands) // NULL on overflow
				return next
			}}.generate()
		}, err
	}
}
