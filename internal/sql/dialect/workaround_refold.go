package dialect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/sqlerr"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// The binding has a fault: when it folds a cast of a DATE literal to DATETIME, written or implied, it gives 1970-01-01.
// Where that may have happened, the text is analyzed again without folding. The first analysis is still of use,
// because only folding reports a bad literal before the query runs.

// holds reports whether a literal is, or has among its items, a value that passes the test.
func holds(v value.Value, test func(value.Value) bool) bool {
	if v.Kind() == value.Array || v.Kind() == value.Struct {
		return slices.ContainsFunc(v.Items(), func(item value.Value) bool { return holds(item, test) })
	}
	return test(v)
}

func isEpoch(v value.Value) bool { return v.Kind() == value.Datetime && v.Int64() == 0 }

// misfolded reports whether the tree may hold the fault's result, either as it is or cast again to some other type.
func (a *analysis) misfolded() bool {
	if !a.folds() || !a.date {
		return false
	}
	return (a.sawEpoch || a.datetime && a.cast && castsAConversion(a.text)) && !a.skimps()
}

// castsAConversion reports whether the operand of some CAST could itself hold a converted literal.
func castsAConversion(sql string) bool {
	isCast := func(t token) bool { return t.is("CAST") || t.is("SAFE_CAST") }
	var last [2]token // the latest first
	for t := range tokens(sql) {
		if isCast(last[1]) && (isCast(t) || t.is("(") || t.is("[") || t.is("STRUCT") || t.is("ARRAY")) {
			return true
		}
		last = [2]token{t, last[0]}
	}
	return false
}

// isLostDecimal reports whether v could be what the binding makes of a number that it misreads: zero or, under SAFE_CAST, NULL.
func isLostDecimal(v value.Value) bool {
	return v.IsNull() || (v.Kind() == value.Numeric || v.Kind() == value.BigNumeric) && v.Decimal().IsZero()
}

// checkExponents refuses a second fault: the binding misreads a decimal, such as 15e-10, whose exponent is below the type's scale.
func checkExponents(source string, t *value.Type) error {
	decimal := value.BigNumericType
	if t.Contains(value.Numeric) {
		decimal = value.NumericType
	}
	if !strings.Contains(source, "e-") && !strings.Contains(source, "E-") {
		return nil
	}
	for _, number := range numberPattern().FindAllString(source, -1) {
		_, digits, _ := strings.Cut(number, "-")
		places, _ := strconv.Atoi(digits) // 0 if there are none.
		if v, err := value.Parse(number, decimal, nil); err == nil && places > int(decimal.Kind.Scale()) && !v.Decimal().IsZero() {
			return tinyExponentError(decimal, number)
		}
	}
	return nil
}

// blameExponent marks as ours the error that the same fault gives in a typed literal.
func blameExponent(err error) error {
	for _, t := range []*value.Type{value.NumericType, value.BigNumericType} {
		if quoted, ok := strings.CutPrefix(err.Error(), "Invalid "+t.String()+" literal: "); ok {
			number := strings.Trim(quoted, `"`)
			if _, parseErr := value.Parse(number, t, nil); parseErr == nil && strings.ContainsAny(number, "eE") {
				return tinyExponentError(t, number)
			}
		}
	}
	return err
}

func tinyExponentError(t *value.Type, number string) error {
	return sqlerr.Unsupportedf("the %s literal %s; write it without an exponent", t, number)
}

var numberPattern = lazy.Regexp(`(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)

// exactDecimals gives back their written digits to the FLOAT64s of a literal that are about to be cast to decimals,
// as the analyzer does when it folds the cast. They become STRINGs.
func exactDecimals(operand *ir.Literal, target *value.Type, source string) *ir.Literal {
	digits := map[float64]string{}
	if !strings.Contains(strings.ToUpper(source), "CAST") {
		for _, text := range numberPattern().FindAllString(source, -1) {
			number, _ := strconv.ParseFloat(text, 64)
			digits[-number], digits[number] = "-"+text, text
		}
	}
	exact := true
	var convert func(v value.Value, to *value.Type) value.Value
	convert = func(v value.Value, to *value.Type) value.Value {
		switch v.Kind() {
		case value.Float64:
			if isDecimal(to) {
				text, ok := digits[v.Float64()]
				exact = exact && ok
				return value.NewString(text)
			}
		case value.Array:
			return value.NewArray(each(v.Items(), func(element value.Value) value.Value { return convert(element, to.Elem) }))
		case value.Struct:
			fields := make([]value.Value, len(to.Fields))
			for i, field := range v.Items() {
				fields[i] = convert(field, to.Fields[i].Type)
			}
			return value.NewStruct(fields)
		}
		return v
	}
	if converted := convert(operand.Value, target); exact {
		return literal(converted, floatsAsStrings(operand.Type, target))
	}
	return operand
}

func isDecimal(t *value.Type) bool { return t.Kind == value.Numeric || t.Kind == value.BigNumeric }

func floatsAsStrings(from, to *value.Type) *value.Type {
	switch {
	case from.Kind == value.Float64 && isDecimal(to):
		return value.StringType
	case from.Kind != to.Kind:
	case from.Kind == value.Array:
		return value.ArrayOf(floatsAsStrings(from.Elem, to.Elem))
	case from.Kind == value.Struct:
		fields := make([]value.Field, len(from.Fields))
		for i, field := range from.Fields {
			fields[i] = value.Field{Name: field.Name, Type: floatsAsStrings(field.Type, to.Fields[i].Type)}
		}
		return value.StructOf(fields...)
	}
	return from
}
