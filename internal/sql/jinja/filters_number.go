package jinja

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/jinja/python"
)

func abs(v python.Value) python.Value {
	if math.Signbit(python.Float(v)) {
		return python.Negate(v)
	}
	return python.Operate("+", v, 0)
}

var numberText = lazy.Regexp(`^(?i)[-+]?(?:inf|infinity|nan|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)$`)

// digitsOf prepares a text for int() or float(), which pass over the white space around it and an underscore between two digits.
func digitsOf(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsDigit(r) }) {
		panic(python.Unsupported("a number in other digits than 0 to 9"))
	}
	text = strings.TrimFunc(text, python.IsSpace)
	var digits strings.Builder
	isDigit := func(i int) bool { return 0 <= i && i < len(text) && '0' <= text[i] && text[i] <= '9' }
	for i := range len(text) {
		if text[i] != '_' || !isDigit(i-1) || !isDigit(i+1) {
			digits.WriteByte(text[i])
		}
	}
	return digits.String()
}

// floatOf is float(v), and reports false where that raises an error which the filters catch.
func floatOf(v python.Value) (float64, bool) {
	if python.IsNumber(python.Defined(v)) {
		return python.Float(v), true
	}
	text, isText := python.AsText(v)
	if !isText || !numberText().MatchString(digitsOf(text)) {
		return 0, false
	}
	number, err := strconv.ParseFloat(digitsOf(text), 64)
	if errors.Is(err, strconv.ErrSyntax) { // nan with a sign
		return math.NaN(), true
	}
	return number, true
}

func toFloat(v python.Value, c *python.Call) python.Value {
	fallback := c.Bind(python.Optional("default", 0.0))[0]
	if number, ok := floatOf(v); ok {
		return number
	}
	return fallback
}

var basePrefixes = map[int]string{2: "0b", 8: "0o", 10: "", 16: "0x"}

func toInt(v python.Value, c *python.Call) python.Value {
	args := c.Bind(python.Optional("default", 0), python.Optional("base", 10))
	if n, isInt := python.AsInt(v); isInt {
		return n
	}
	if text, isText := python.AsText(v); isText {
		base := python.Int(args[1])
		prefix, known := basePrefixes[base]
		if !known || base != 10 && strings.ContainsAny(text, "_+-") {
			panic(python.Unsupported("reading %s in base %d", python.Repr(text), base))
		}
		n, err := strconv.ParseInt(strings.TrimPrefix(strings.ToLower(digitsOf(text)), prefix), base, 64)
		if err == nil {
			return int(n)
		} else if errors.Is(err, strconv.ErrRange) {
			panic(python.ErrLargeInt)
		}
	}
	if number, ok := floatOf(v); ok && !math.IsNaN(number) {
		return python.Truncate(number)
	}
	return args[0]
}

// maxPlaces is as many decimal places as a power of ten in an int can give.
const maxPlaces = 18

func round(v python.Value, c *python.Call) python.Value {
	args := c.Bind(python.Optional("precision", 0), python.Optional("method", "common"))
	places, method := python.Int(args[0]), python.Text(args[1])
	if places < 0 || places > maxPlaces {
		panic(python.Unsupported("rounding to %d places", places))
	}
	n, isInt := python.AsInt(v)
	switch directed := map[string]func(float64) float64{"ceil": math.Ceil, "floor": math.Floor}[method]; {
	case directed != nil:
		scale := python.Operate("**", 10, places)
		whole := python.Operate("*", python.Operate("+", v, 0), scale)
		if !isInt {
			whole = python.Truncate(directed(python.Float(whole)))
		}
		return python.Operate("/", whole, scale)
	case method != "common":
		panic(python.Errorf("the method of round is common, ceil or floor"))
	case isInt:
		return n
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(python.Float(v), 'f', places, 64), 64) // It was just written.
	return rounded
}
