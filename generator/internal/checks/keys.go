package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
)

// keys is what the template of that name needs to list a table's keys.
type keys struct {
	From, Shown, Fields, Unnest string
	Names                       []string
}

func (b *builder) keys(t table, from, shown string, columns []suite.Text, elements bool) keys {
	var entered arrays
	sql := make([]string, len(columns))
	for i, column := range columns {
		sql[i], _ = b.column(t, column, &entered, elements)
	}
	fields, names := keyFields(sql)
	return keys{from, shown, fields, entered.unnest(), names}
}

// keyFields names the parts of a key k0, k1 and so on.
func keyFields(columns []string) (list string, names []string) {
	fields := make([]string, len(columns))
	for i, column := range columns {
		names = append(names, fmt.Sprint("k", i))
		fields[i] = column + " AS " + names[i]
	}
	return strings.Join(fields, ", "), names
}

// unique counts as bad each row but the first of a key.
func (b *builder) unique(rule *suite.Rule, test *suite.Unique) string {
	own, columns := b.keys(b.table, b.fromChecked(), "0", test.Columns, false), texts(test.Columns)
	b.judgeCount(rule, "", "examined", own.Unnest != "", "repeat the "+strings.Join(columns, ", ")+" of another")
	return render("unique", struct {
		Keys   keys
		Sample string
	}{own, object(append(columns, "_copies"), slices.Concat(own.Names, []string{"copies"}))})
}

func (b *builder) references(rule *suite.Rule, test *suite.References) string {
	own, other := b.keys(b.table, b.fromChecked(), b.shown(rule), test.Columns, true), b.open(test.Table)
	b.judgeCount(rule, "", "examined", own.Unnest != "", "have no partner in "+other.name)
	return render("references", struct {
		Keys, Partners keys
		IgnoreNull     bool
	}{own, b.keys(other, b.from(other, test.Where), "0", test.To, true), rule.IgnoreNull})
}

// snapshot selects the key of each row, and its compared columns as JSON text.
func (b *builder) snapshot(t table, from string, test *suite.Reconcile) (sql string, names []string) {
	// Unlike a struct's, the keys of a JSON value do not depend on the order of the columns.
	cells := "TO_JSON_STRING(TO_JSON(" + row + ", stringify_wide_numbers => TRUE))"
	if len(test.Columns) > 0 {
		cells = object(texts(test.Columns), b.plainColumns(t, test.Columns, "reconcile"))
	}
	fields, names := keyFields(b.plainColumns(t, test.Key, "reconcile"))
	return fields + ", " + cells + " AS cells\n" + from, names
}

func (b *builder) reconcile(rule *suite.Rule, test *suite.Reconcile) string {
	other := b.open(test.With)
	later, names := b.snapshot(b.table, b.fromChecked(), test)
	earlier, _ := b.snapshot(other, b.from(other, test.WithWhere), test)

	kinds := []string{"added", "removed", "changed"}
	var good, bad, samples, complaints []string
	for i, bounds := range []suite.Range{test.Added, test.Removed, test.Changed} {
		kind := kinds[i]
		within := fmt.Sprintf("%s BETWEEN %d AND %d", kind, bounds.Min, bounds.Max)
		good, bad = append(good, within), append(bad, fmt.Sprintf("IF(%s, 0, %s)", within, kind))
		samples = append(samples, fmt.Sprintf("IF(%s, NULL, %s_samples)", within, kind))
		complaints = append(complaints, fmt.Sprintf("IF(%s, '', '; want %s %s')", within, spellRange(bounds), kind))
	}
	counts := format("%d added, %d removed and %d changed%s since "+escaped(other.name), "added", "removed", "changed", "IFNULL(' (' || most_changed || ')', '')")
	outcome := verdict{
		good: strings.Join(good, " AND "), examined: "total", bad: strings.Join(bad, " + "),
		message: "CONCAT(" + counts + ", " + strings.Join(complaints, ", ") + ")",
		samples: "ARRAY_TO_STRING([" + strings.Join(samples, ", ") + "], ',')",
		more:    format(`,"added":%d,"removed":%d,"changed":%d,"changed_by_column":{%s}`, "added", "removed", "changed", "IFNULL(by_column, '')"),
	}
	if !b.check.AllowEmpty { // where it is allowed, an empty table may still have lost too many rows
		outcome = b.needingRows(outcome, noRows)
	}
	b.judge(rule, outcome)
	return render("reconcile", struct {
		Later, Earlier, Key string
		Names, Kinds        []string
	}{later, earlier, object(texts(test.Key), names), names, kinds})
}

func spellRange(bounds suite.Range) string {
	switch {
	case bounds.Max == 0:
		return "none"
	case bounds.Max == suite.Unbounded:
		return fmt.Sprint("at least ", bounds.Min)
	case bounds.Min == 0:
		return fmt.Sprint("at most ", bounds.Max)
	}
	return fmt.Sprintf("%d to %d", bounds.Min, bounds.Max)
}
