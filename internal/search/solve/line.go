package solve

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/bqproof/bqproof/internal/engine/fn"
	"github.com/bqproof/bqproof/internal/engine/functions/convert"
	"github.com/bqproof/bqproof/internal/sql/geo"
	"github.com/bqproof/bqproof/internal/sql/value"
)

var plainEnv = &fn.Env{Zone: time.UTC}

// Converted returns a scalar as a cast to a type would, or NULL.
func Converted(v value.Value, to *value.Type) value.Value {
	switch kind := v.Kind(); {
	case v.IsNull() || kind == to.Kind:
		return v
	case kind == value.Array || kind == value.Struct || kind == value.Range:
		return null
	case to.Kind == value.JSON:
		if document, err := value.ToDocument(v, &value.Type{Kind: kind}, false); err == nil {
			return value.NewJSON(document)
		}
	case kind == value.JSON && to.Kind == value.String:
		return value.NewString(v.JSON().String())
	case kind == value.Geography && to.Kind == value.String:
		return value.NewString(v.Geography().String())
	}
	cast, err := convert.Cast(&value.Type{Kind: v.Kind()}, to)
	if err != nil {
		return null
	}
	if v, err = cast(plainEnv, []value.Value{v}); err != nil {
		return null
	}
	return v
}

func isNumeral(text string) bool { return text != "" && strings.Trim(text, "0123456789-.") == "" }

// Step returns the value that a person would take for some steps above another, or below it. It is NULL if there is none.
func Step(v value.Value, steps int) value.Value {
	if steps == 0 {
		return v
	}
	switch kind := v.Kind(); kind {
	case value.Bool:
		if v.Bool() != (steps > 0) {
			return value.NewBool(steps > 0)
		}
	case value.String:
		return value.NewString(stepText(v.Str(), steps))
	case value.Bytes:
		return value.NewBytes(stepText(v.Str(), steps))
	case value.Float64, value.Numeric, value.BigNumeric:
		if x := v.AsFloat64(); x != math.Trunc(x) && math.Abs(x) < 1 {
			return along(v, 0.1, float64(steps))
		}
	}
	if units := unitsOf(v.Kind()); units != nil {
		return along(v, units[0], float64(steps))
	}
	return null
}

// Nudge returns a value that is a few of the finer steps away from another, a text in another spelling, or NULL.
func Nudge(v value.Value, rng *rand.Rand) value.Value {
	if v.Kind() == value.String {
		others := respellings(v.Str(), " ")
		return others[rng.IntN(len(others))]
	}
	units := unitsOf(v.Kind())
	if units == nil {
		return null
	}
	return along(v, units[rng.IntN(min(len(units), 4))], float64(rng.IntN(27)-13))
}

func stepText(text string, steps int) string {
	for _, layout := range []string{"20060102", time.DateOnly, "2006-01", "200601"} {
		if day, err := time.Parse(layout, text); err == nil && day.Year() >= 1900 && day.Year() < 2200 {
			if strings.HasSuffix(layout, "02") {
				return day.AddDate(0, 0, steps).Format(layout)
			}
			return day.AddDate(0, steps, 0).Format(layout)
		}
	}
	stem := strings.TrimRight(text, "0123456789")
	digits := text[len(stem):]
	if number, err := strconv.Atoi(digits); err == nil {
		next := strconv.Itoa(number + steps)
		if number+steps >= 0 && len(next) <= len(digits) {
			return stem + strings.Repeat("0", len(digits)-len(next)) + next
		}
	}
	if letters := []rune(text); steps < 0 {
		return string(letters[:max(len(letters)+steps, 0)])
	}
	return text + strconv.Itoa(steps)
}

const (
	second = 1e6
	hour   = 3600 * second
)

// unitsOf returns the sizes of step that a kind of value can take, the roundest first.
func unitsOf(kind value.Kind) []float64 {
	switch kind {
	case value.Int64, value.Date:
		return []float64{1}
	case value.Float64, value.Numeric, value.BigNumeric, value.Geography:
		return []float64{1, 0.1, 0.01, 1e-4, 1e-6}
	case value.Timestamp, value.Datetime:
		return []float64{24 * hour, hour, 60 * second, second, 1}
	case value.Time:
		return []float64{hour, 60 * second, second, 1}
	}
	return nil
}

// along returns the value that is some steps of a unit away from another, or NULL. A point moves north.
func along(v value.Value, unit, steps float64) value.Value {
	distance := unit * steps
	moved := func(x float64) float64 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x+distance, 'g', 15, 64), 64) // It was a number.
		return rounded
	}
	var next value.Value
	switch kind := v.Kind(); {
	case math.Abs(distance) > 1<<61:
	case kind == value.Int64 && math.Abs(float64(v.Int64())) < 1<<62:
		next = value.NewInt64(v.Int64() + int64(distance))
	case kind == value.Date:
		next = value.NewDate(v.Int64() + int64(distance))
	case kind == value.Timestamp:
		next = value.NewTimestamp(v.Int64() + int64(distance))
	case kind == value.Datetime:
		next = value.NewDatetime(v.Int64() + int64(distance))
	case kind == value.Time && 0 <= float64(v.Int64())+distance && float64(v.Int64())+distance < 24*hour:
		next = value.NewTime(v.Int64() + int64(distance))
	case kind.IsNumber() && kind != value.Int64:
		next = Converted(value.NewFloat64(moved(v.AsFloat64())), &value.Type{Kind: kind})
	case kind == value.Geography:
		if at, isPoint := positionOf(v); isPoint {
			if point, err := geo.NewPoint(at.X, moved(at.Y)); err == nil {
				return value.NewGeography(point)
			}
		}
	}
	if next.Kind().IsTemporal() && !next.InRange() {
		return null
	}
	return next
}

// positionOf returns that of a geography's centre, to a few decimal places.
func positionOf(v value.Value) (at geo.Position, found bool) {
	centre, err := geo.Centroid(v.Geography())
	if err != nil || centre.IsEmpty() {
		return at, false
	}
	at, err = centre.Position()
	return geo.Position{X: math.Round(at.X*1e6) / 1e6, Y: math.Round(at.Y*1e6) / 1e6}, err == nil
}

// walk moves one argument along its line, in the roundest steps that do, until the call meets the wish.
// That inverts each function which is monotonic or has a short period, in arithmetic as in the calendar.
func (p *problem) walk(i int) (value.Value, bool) {
	from := p.args[i]
	if from.IsNull() || p.wish.isNull() || p.call.script != nil {
		return null, false
	}
	for _, unit := range unitsOf(from.Kind()) {
		result := func(steps float64) value.Value {
			if moved := along(from, unit, steps); !moved.IsNull() {
				return p.with(i, moved)
			}
			return null
		}
		steps, found := p.bisect(result)
		if !found && !p.isSpent() {
			steps, found = p.scan(result, from.Kind(), steps)
		}
		if found {
			return along(from, unit, steps), true
		}
		if nearer := along(from, unit, steps); !nearer.IsNull() {
			from = nearer
		}
	}
	return null, false
}

// bisect returns the fewest steps whose result meets the wish or, failing that, the most that stay short of it.
func (p *problem) bisect(result func(steps float64) value.Value) (steps float64, found bool) {
	start := result(0)
	if p.wish.isAny || start.IsNull() || !hasOrder(start.Kind()) {
		return 0, false
	}
	gap := sign(start, p.wish.Value)
	isShort := func(steps float64) bool {
		v := result(steps)
		return !v.IsNull() && sign(v, p.wish.Value) == gap
	}
	for far := 1.0; far < 1<<52; far *= 4 {
		ends := 0
		for _, direction := range []float64{1, -1} {
			if isShort(far * direction) {
				continue
			}
			short, past := math.Trunc(far/4), far
			for past-short > 1 {
				if middle := math.Trunc((short + past) / 2); isShort(middle * direction) {
					short = middle
				} else {
					past = middle
				}
			}
			if v := result(past * direction); p.wish.metBy(v) {
				return past * direction, true
			} else if !v.IsNull() {
				return short * direction, false
			}
			ends++
		}
		if ends == 2 {
			break
		}
	}
	return 0, false
}

// scan tries the steps of a week, a month or a day's hours one by one, and a year's by the month.
func (p *problem) scan(result func(steps float64) value.Value, kind value.Kind, otherwise float64) (steps float64, found bool) {
	strides := []float64{1, -1}
	if kind.IsTemporal() {
		strides = []float64{1, 14}
	}
	for _, stride := range strides {
		for n := 1.0; n <= 31; n++ {
			if p.wish.metBy(result(n * stride)) {
				return n * stride, true
			}
		}
	}
	return otherwise, false
}
