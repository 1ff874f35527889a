package dialect

import (
	"slices"

	"github.com/bqproof/bqproof/internal/value"
)

// The binding has a fault: when it folds a cast of a DATE literal to DATETIME, written or implied, it gives 1970-01-01.
// Where that may have happened, the text is analyzed again without folding. The first analysis is still of use,
// because only folding reports a bad literal before the query runs.

// holdsEpoch reports whether a literal holds the DATETIME that the fault gives.
func holdsEpoch(v value.Value) bool {
	if v.Kind() == value.Array || v.Kind() == value.Struct {
		return slices.ContainsFunc(v.Items(), holdsEpoch)
	}
	return v.Kind() == value.Datetime && v.Int64() == 0
}

// misfolded reports whether the tree may hold the fault's result, either as it is or cast again to some other type.
func (a *analysis) misfolded() bool {
	if a.describing || !a.folds() || !a.date {
		return false
	}
	return a.sawEpoch || a.datetime && a.cast && castsAConversion(a.text)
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
