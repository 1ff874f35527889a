package python

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
)

// A spec says how to format one value, for both % and str.format.
type spec struct {
	fill, sign, grouping string
	align, kind          byte
	width, precision     int // the precision is -1 if there is none
}

func sizeOf(digits string) int {
	size, _ := strconv.Atoi(digits) // It is 0 for none, and the largest int for too many.
	Fit(size, 1)
	return size
}

func precisionOf(dotAndDigits string) int {
	if dotAndDigits == "" {
		return -1
	}
	return sizeOf(dotAndDigits[1:])
}

func (s spec) text(text string) string {
	if s.precision >= 0 {
		text = Text(Slice(text, nil, s.precision, nil))
	}
	return pad(text, s.width, s.fill, cmp.Or(s.align, '<'))
}

func (s spec) number(v Value) string {
	digits := s.digits(v)
	sign := strings.Trim(s.sign, "-")
	if unsigned, negative := strings.CutPrefix(digits, "-"); negative {
		sign, digits = "-", unsigned
	}
	if s.grouping != "" {
		if s.align == '=' || strings.IndexByte("boxX", s.kind) >= 0 {
			panic(Unsupported("a separator of thousands in this format"))
		}
		for end := len(digits) - len(strings.TrimLeft(digits, "0123456789")) - 3; end > 0; end -= 3 {
			digits = digits[:end] + s.grouping + digits[end:]
		}
	}
	if s.align == '=' {
		return sign + pad(digits, s.width-len(sign), s.fill, '>')
	}
	return pad(sign+digits, s.width, s.fill, cmp.Or(s.align, '>'))
}

func (s spec) digits(v Value) string {
	base := map[byte]int{'b': 2, 'o': 8, 'd': 10, 'x': 16, 'X': 16}[s.kind]
	precision := s.precision
	switch {
	case precision >= 0 && (base != 0 || s.kind == 0):
		panic(Unsupported("a precision in this format"))
	case s.kind == 'X':
		return strings.ToUpper(strconv.FormatInt(int64(Int(v)), base))
	case base != 0:
		return strconv.FormatInt(int64(Int(v)), base)
	case s.kind == 0:
		return Repr(Operate("*", v, 1))
	case math.IsNaN(Float(v)) || math.IsInf(Float(v), 0):
		panic(Unsupported("formatting %s", Repr(v)))
	case precision < 0:
		precision = 6
	}
	switch s.kind {
	case 'e', 'E', 'f':
		return strconv.FormatFloat(Float(v), s.kind, precision, 64)
	case '%':
		return strconv.FormatFloat(Float(v)*100, 'f', precision, 64) + "%"
	case 'g':
		return general(Float(v), max(precision, 1))
	}
	panic(Unsupported("the format %c for a number", s.kind))
}

// general is the format g, which chooses its form by the exponent after rounding.
func general(x float64, precision int) string {
	digits, suffix, _ := strings.Cut(strconv.FormatFloat(x, 'e', precision-1, 64), "e")
	exponent, _ := strconv.Atoi(suffix) // It was just written.
	suffix = "e" + suffix
	if -4 <= exponent && exponent < precision {
		digits, suffix = strconv.FormatFloat(x, 'f', precision-1-exponent, 64), ""
	}
	if strings.Contains(digits, ".") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	return digits + suffix
}

// Substitute replaces each match of a pattern, within the limit on a text.
func Substitute(pattern *regexp.Regexp, text string, replace func(groups []string) string) string {
	size := 0
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		replacement := replace(pattern.FindStringSubmatch(match))
		size += len(replacement)
		Fit(1, size)
		return replacement
	})
}

var conversion = lazy.Regexp(`(?s)%(\([^()]*\))?([-+ 0]*)(\d*)(\.\d*)?(.?)`)

// Interpolate is format % values.
func Interpolate(format string, values Value) string {
	left, isTuple := asBase(values).(Tuple)
	if !isTuple {
		left = Tuple{values}
	}
	result := Substitute(conversion(), format, func(groups []string) string {
		if groups[0] == "%%" {
			return "%"
		}
		if key := groups[1]; key != "" {
			value, found := Item(values, key[1:len(key)-1])
			if !found {
				panic(Errorf("there is no value for %s", groups[0]))
			}
			left = Tuple{value}
		}
		if len(left) == 0 {
			panic(Errorf("there are too few values for %s", quote(format)))
		}
		value := left[0]
		left = left[1:]
		return convert(value, groups[2],
			spec{fill: " ", align: '>', width: sizeOf(groups[3]), precision: precisionOf(groups[4])}, groups[5])
	})
	if _, isDict := values.(*Dict); len(left) > 0 && !isDict {
		panic(Errorf("there are too many values for %s", quote(format)))
	}
	return result
}

func convert(value Value, flags string, s spec, kind string) string {
	if strings.Contains(flags, "-") {
		s.align = '<'
	}
	switch kind {
	case "s":
		return s.text(Str(value))
	case "r":
		return s.text(Repr(value))
	case "d", "i":
		kind = "d"
		if x, isFloat := value.(float64); isFloat {
			value = Truncate(x)
		}
	case "o", "x", "X", "e", "E", "f", "g":
	default:
		panic(Unsupported("the conversion %%%s", kind))
	}
	if strings.Contains(flags, "0") && s.align != '<' {
		s.fill, s.align = "0", '='
	}
	for _, sign := range []string{" ", "+"} {
		if strings.Contains(flags, sign) {
			s.sign = sign
		}
	}
	s.kind = kind[0]
	return s.number(value)
}

var (
	formatField = lazy.Regexp(`\{\{|\}\}|\{(\w*)((?:\[\w+\])*)(![rs])?(?::([^{}]*))?\}|[{}]`)
	formatSpec  = lazy.Regexp(`^(?:(.)?([<>=^]))?([-+ ])?(0)?(\d*)([,_])?(\.\d+)?([a-zA-Z%])?$`)
)

// formatFields is str.format.
func formatFields(format string, positional Tuple, named *Dict) string {
	next, numbered := 0, false
	keyOf := func(name string) Value {
		if index, err := strconv.Atoi(name); err == nil {
			return index
		}
		return name
	}
	return Substitute(formatField(), format, func(groups []string) string {
		switch groups[0] {
		case "{{", "}}":
			return groups[0][1:]
		case "{", "}":
			panic(Errorf("%s has a lone brace, or a field that is not supported", quote(format)))
		}
		key, source := keyOf(groups[1]), Value(positional)
		switch _, isIndex := key.(int); {
		case key == "":
			key = next
			next++
		case isIndex:
			numbered = true
		default:
			source = named
		}
		if numbered && next > 0 {
			panic(Errorf("%s numbers only some of its fields", quote(format)))
		}
		value, found := Item(source, key)
		for index := range strings.FieldsFuncSeq(groups[2], func(r rune) bool { return r == '[' || r == ']' }) {
			value, found = Item(value, keyOf(index))
		}
		if !found {
			panic(Errorf("there is no value for %s", groups[0]))
		}
		switch groups[3] {
		case "!r":
			value = Repr(value)
		case "!s":
			value = Str(value)
		}
		return formatValue(value, groups[4])
	})
}

// A Formatter is an Object with formats of its own.
type Formatter interface{ Format(spec string) string }

// formatValue is format(v, text).
func formatValue(v Value, text string) string {
	if formatter, is := v.(Formatter); is {
		return formatter.Format(text)
	}
	if text == "" {
		return Str(v)
	}
	groups := formatSpec().FindStringSubmatch(text)
	if groups == nil {
		panic(Unsupported("the format %s", quote(text)))
	}
	first := func(text string) byte { return (text + "\x00")[0] }
	s := spec{
		fill: cmp.Or(groups[1], groups[4], " "), align: first(groups[2]), sign: groups[3],
		width: sizeOf(groups[5]), grouping: groups[6], precision: precisionOf(groups[7]), kind: first(groups[8]),
	}
	if own, isText := AsText(v); isText && cmp.Or(s.kind, 's') == 's' && s.sign+s.grouping == "" && s.align != '=' {
		return s.text(own)
	}
	if !IsNumber(v) {
		panic(Errorf("%s does not take the format %s", ClassOf(Defined(v)), quote(text)))
	}
	if groups[4] != "" {
		s.align = cmp.Or(s.align, '=')
	}
	return s.number(v)
}
