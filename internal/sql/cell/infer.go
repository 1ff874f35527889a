package cell

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/datafile"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// Key is a key of some mappings, as and where it first appears, with its value in each that has it.
type Key struct {
	Name   string
	Pos    datafile.Pos
	Values []*datafile.Node
}

// Gather returns the keys of the mappings, in the order in which they first appear. Names ignore case.
func Gather(mappings []*datafile.Node) []Key {
	var keys []Key
	indexes := map[string]int{}
	for _, mapping := range mappings {
		for _, field := range mapping.Fields {
			folded := strings.ToLower(field.Name)
			i, seen := indexes[folded]
			if !seen {
				i, indexes[folded] = len(keys), len(keys)
				keys = append(keys, Key{Name: field.Name, Pos: field.Pos})
			}
			keys[i].Values = append(keys[i].Values, field.Value)
		}
	}
	return keys
}

// Elements returns the items of all the lists.
func Elements(lists []*datafile.Node) []*datafile.Node {
	var items []*datafile.Node
	for _, list := range lists {
		items = append(items, list.Items...)
	}
	return items
}

// WithoutNulls returns the values that can tell a type.
func WithoutNulls(values []*datafile.Node) []*datafile.Node {
	return slices.DeleteFunc(slices.Clone(values), func(node *datafile.Node) bool { return node.Kind == datafile.Null })
}

// inferred are the types that a scalar may have without a schema, but for STRING, in the order in which they are tried.
var inferred = []*value.Type{value.BoolType, value.Int64Type, value.Float64Type, value.DateType, value.TimestampType}

// InferScalar returns the type that all of the scalars have. Quoted text is a STRING, and so is a number such as 007.
func InferScalar(scalars []*datafile.Node) *value.Type {
	return FirstFit(scalars, inferred, fitsUntyped)
}

func fitsUntyped(node *datafile.Node, t *value.Type) bool {
	return !node.Quoted && Resembles(node.Text, t) && !isZeroPadded(node.Text)
}

var zeroPadded = lazy.Regexp(`^[-+]?0\d+(\.\d*)?$`)

func isZeroPadded(text string) bool {
	digits := unsigned(text)
	return len(digits) > 1 && digits[0] == '0' && digits[1] != '.' && zeroPadded().MatchString(text)
}

// FirstFit returns the first of the candidates that fits every scalar, or else STRING.
func FirstFit(scalars []*datafile.Node, candidates []*value.Type, fits func(*datafile.Node, *value.Type) bool) *value.Type {
	for _, t := range candidates {
		if !slices.ContainsFunc(scalars, func(node *datafile.Node) bool { return !fits(node, t) }) {
			return t
		}
	}
	return value.StringType
}

// Resembles reports whether text is a standard spelling of a value of the type. Read takes more, since it knows the type.
func Resembles(text string, t *value.Type) bool {
	switch t.Kind {
	case value.Bool:
		return isBool(text)
	case value.Int64:
		return isInt64(text)
	case value.Float64:
		return isFloat64(text)
	}
	_, err := value.Parse(text, t, time.UTC)
	return err == nil
}

// IsDecimal reports whether text is digits, perhaps with a sign, a point and an exponent.
func IsDecimal(text string) bool {
	number := unsigned(text)
	rest := afterDigits(strings.TrimPrefix(afterDigits(number), "."))
	if mantissa := number[:len(number)-len(rest)]; mantissa == "" || mantissa == "." {
		return false
	}
	if rest == "" {
		return true
	}
	exponent := unsigned(rest[1:])
	return (rest[0] == 'e' || rest[0] == 'E') && exponent != "" && afterDigits(exponent) == ""
}

func unsigned(text string) string {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

func afterDigits(text string) string {
	for text != "" && '0' <= text[0] && text[0] <= '9' {
		text = text[1:]
	}
	return text
}

func isBool(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

func isInt64(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)
	return err == nil
}

// isFloat64 leaves out whole numbers past INT64, such as long identifiers, whose digits a float would lose.
func isFloat64(text string) bool {
	if _, special := specialFloats[strings.ToLower(text)]; special {
		return strings.Contains(text, ".")
	}
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && IsDecimal(text) && (isInt64(text) || strings.ContainsAny(text, ".eE"))
}
