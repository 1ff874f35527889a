package suite

import "time"

// The kinds of RuleTest. A Rule holds a pointer to one. Columns are dotted paths.
type (
	// NotNull fails for each NULL.
	NotNull struct{ Column Text }
	// Unique fails when the key repeats. NULLs are equal.
	Unique struct{ Columns []Text }
	// Condition fails for each row where it is not TRUE.
	Condition struct{ SQL *SQL }
	// AcceptedValues fails for each value outside the list, which is never empty.
	AcceptedValues struct {
		Column Text
		Values []*Node
	}
	// Matches fails for each value that the pattern, valid RE2, does not match as a whole.
	Matches struct{ Column, Pattern Text }
	// References fails for each value without a partner in Table. Columns and To have the same length.
	References struct {
		Columns, To []Text
		Table       Text
		Where       *SQL // narrows Table
	}
	// RowCount fails when the count is outside its bounds, of which one may be nil.
	RowCount struct{ Min, Max *Bound }
	// Fresh fails when the newest value is older than Within.
	Fresh struct {
		Column Text
		Within time.Duration
	}
	// HasColumns fails when a column is missing or has another type.
	HasColumns struct{ Columns []Column }
	// Reconcile bounds the differences from an earlier snapshot.
	Reconcile struct {
		With      Text
		WithWhere *SQL
		// Columns are those compared to find changed rows. If there are none, all are.
		Key, Columns            []Text
		Added, Removed, Changed Range
	}
	// Drift fails when the last complete day's Metric, an aggregate, is far from those of the days before.
	Drift struct {
		Metric     *SQL
		By         Text
		WindowDays int64
		MaxSigma   float64
	}
)

// Bound is a number of rows or, if Table is set, as many as that table has.
type Bound struct {
	Rows  int64
	Table *Text
	Where *SQL // narrows Table
}

// Range is the counts that are allowed, both ends included.
type Range struct{ Min, Max int64 }

// Unbounded is the Max of a Range without an upper end.
const Unbounded int64 = 1<<63 - 1

func (*NotNull) ruleTest()        {}
func (*Unique) ruleTest()         {}
func (*Condition) ruleTest()      {}
func (*AcceptedValues) ruleTest() {}
func (*Matches) ruleTest()        {}
func (*References) ruleTest()     {}
func (*RowCount) ruleTest()       {}
func (*Fresh) ruleTest()          {}
func (*HasColumns) ruleTest()     {}
func (*Reconcile) ruleTest()      {}
func (*Drift) ruleTest()          {}
