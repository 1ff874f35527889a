// Package literal spells the values in a suite as SQL.
//
// A Writer reads each value by the type that it must have, as package cell does. Infer finds a type where none is given.
package literal

import (
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/sql/cell"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// Writer spells values as SQL. A value that does not fit is a problem, and what is returned for it must not be run.
type Writer struct {
	Problems *suite.Problems
	// Expression seals a !sql value and returns it with its type, coerced to target unless that is nil.
	// It reports its own problems, and then returns a nil type.
	Expression func(sql *suite.SQL, target *value.Type) (string, *value.Type)

	cells *cell.Reader[string]
}

func (w *Writer) reader() *cell.Reader[string] {
	if w.cells == nil {
		w.cells = &cell.Reader[string]{Problems: w.Problems, Build: speller{w}}
	}
	return w.cells
}

// Value spells node as a value of type t, for a place that already has that type: NULL is bare.
// The subject, such as "argument x", opens any message.
func (w *Writer) Value(node *suite.Node, t *value.Type, subject string) string {
	return w.reader().Value(node, t, subject)
}

// Typed is Value for a place that gives no type.
func (w *Writer) Typed(node *suite.Node, t *value.Type, subject string) string {
	return cast(w.Value(node, t, subject), t)
}

func cast(sql string, t *value.Type) string { return "CAST(" + sql + " AS " + t.String() + ")" }

// A speller is the cell.Builder of SQL text.
type speller struct{ writer *Writer }

func (speller) Null() string { return "NULL" }

func (speller) Scalar(v value.Value, t *value.Type) string { return value.Literal(v, t) }

// Array gives the type, since inside a tuple a bare [] would be an array of INT64.
func (speller) Array(items []string, t *value.Type) string {
	return t.String() + "[" + strings.Join(items, ", ") + "]"
}

func (speller) Struct(fields []string) string { return Tuple(fields) }

func (s speller) Expression(sql *suite.SQL, t *value.Type) string {
	text, _ := s.writer.Expression(sql, t)
	return text
}

// Tuple spells a struct of the values, for a place that gives its type.
func Tuple(values []string) string {
	if len(values) < 2 {
		return "STRUCT(" + strings.Join(values, "") + ")"
	}
	return "(" + strings.Join(values, ", ") + ")"
}
