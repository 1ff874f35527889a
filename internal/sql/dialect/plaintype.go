package dialect

import (
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/sql/value"
)

// deepestPlainType keeps well within the nesting that BigQuery allows.
const deepestPlainType = 6

// readType reads a type without the analyzer, or gives nil. It knows only scalars by their main names, and arrays and structs
// of those whose fields have plain and different names.
func readType(text string) *value.Type {
	r := newRowReader(slices.Collect(tokens(text)), nil)
	if t := r.plainType(deepestPlainType); r.isDone() && !strings.Contains(text, "/*") {
		return t
	}
	return nil
}

func (r *rowReader) plainType(depth int) *value.Type {
	r.require(depth > 0)
	switch {
	case r.accept("ARRAY"):
		r.require(r.accept("<"))
		element := r.plainType(depth - 1)
		r.require(element.Kind != value.Array && r.accept(">"))
		return value.ArrayOf(element)
	case r.accept("STRUCT"):
		var fields []value.Field
		for r.require(r.accept("<")); fields == nil || r.accept(","); {
			name := r.take()
			isTaken := slices.ContainsFunc(fields, func(other value.Field) bool { return name.is(other.Name) })
			r.require(!isTaken && value.QuoteName(name.text) == name.text)
			fields = append(fields, value.Field{Name: name.text, Type: r.plainType(depth - 1)})
		}
		r.require(r.accept(">"))
		return value.StructOf(fields...)
	}
	name := r.take()
	at := slices.IndexFunc(simpleTypes[:], func(simple simpleType) bool { return name.is(simple.ours.Kind.String()) })
	r.require(at >= 0)
	return simpleTypes[max(at, 0)].ours
}
