package seal

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/bqproof/bqproof/generator/internal/bind"
	"github.com/bqproof/bqproof/generator/internal/literal"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// systemRows spells the rows of a view of INFORMATION_SCHEMA.
func (s *Sealer) systemRows(t *bind.Table) string {
	start := "@@script.creation_time"
	if s.inFunction {
		start = "CURRENT_TIMESTAMP()"
	}
	row, rows := t.Shape.Row(), make([]string, len(t.System.Rows))
	for i, values := range t.System.Rows {
		cells := make([]string, len(values))
		for j, v := range values {
			cells[j] = cmp.Or(relativeTime(v, t.System.Epoch, start), value.Literal(v, row.Fields[j].Type))
		}
		rows[i] = "\n  " + literal.Tuple(cells)
	}
	return literal.Rows{Array: value.ArrayOf(row).String() + "[" + strings.Join(rows, ",") + "]"}.Query()
}

// relativeTime spells a time of the rehearsal, as a TIMESTAMP or in milliseconds, as that time of a run which began at start.
// For any other value it is "".
func relativeTime(v value.Value, epoch time.Time, start string) string {
	var since time.Duration
	var format string
	switch v.Kind() {
	case value.Timestamp:
		since, format = time.UnixMicro(v.Int64()).Sub(epoch), "TIMESTAMP_ADD(%s, INTERVAL %d MILLISECOND)"
	case value.Int64:
		since, format = time.UnixMilli(v.Int64()).Sub(epoch), "UNIX_MILLIS(%s) + %d"
	}
	if epoch.IsZero() || format == "" || since < 0 || since > time.Hour {
		return ""
	}
	return fmt.Sprintf(format, start, since.Milliseconds())
}

// rowCount is the variable for @@row_count, which our own statements would disturb.
func (s *Sealer) rowCount() string { return s.sharedVariable("bqproof_row_count", "INT64") }

var positionSuffix = lazy.Regexp(PositionSuffix)

// around returns what stands for the variables of a variant's pieces.
func (w writer) around(v *bind.Variant) surroundings {
	return surroundings{variables: w.variables, system: func(name string) string {
		rehearsed, known := v.System[name]
		switch {
		case name == "row_count":
			return w.rowCount()
		case name == "script.creation_time":
			return w.now.call()
		case name == "error.message" && (!known || !rehearsed.IsNull()):
			return errorMessage(positionSuffix().FindString(rehearsed.Str()))
		case !known:
			return ""
		case name == "error.stack_trace":
			return fmt.Sprintf("CAST(%s AS %s)", value.Literal(rehearsed, stackTrace), stackTrace)
		case rehearsed.Kind() == value.Int64:
			return "CAST(" + value.Literal(rehearsed, value.Int64Type) + " AS INT64)"
		case rehearsed.IsNull():
			return "CAST(NULL AS STRING)"
		}
		return "CONCAT(" + value.QuoteString(rehearsed.Str()) + ")" // a literal would be coerced as no variable is
	}}
}

var stackTrace = value.ArrayOf(value.StructOf(
	value.Field{Name: "line", Type: value.Int64Type}, value.Field{Name: "column", Type: value.Int64Type},
	value.Field{Name: "filename", Type: value.StringType}, value.Field{Name: "location", Type: value.StringType}))

// errorMessage returns @@error.message with the user's own names and, unless it is "", with the position that the user's SQL had.
func errorMessage(position string) string {
	sql := "REGEXP_REPLACE(@@error.message, " + value.QuoteString(GeneratedPrefix) + ", '')"
	if position == "" {
		return sql
	}
	position = strings.ReplaceAll(position, `\`, `\\`)
	return "REGEXP_REPLACE(" + sql + ", " + value.QuoteString(PositionSuffix) + ", " + value.QuoteString(position) + ")"
}
