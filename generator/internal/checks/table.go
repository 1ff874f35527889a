package checks

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/cell"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// row is the alias of the table that is read. A table's own name would hide a column of that name.
const row = "_row"

// table is one that a rule reads.
type table struct {
	name string
	// schema is nil if the suite has none. Unless it is certain, it only tells where the arrays are.
	schema  *value.Type
	certain bool
}

func (b *builder) open(name suite.Text) table {
	name.Value = strings.ReplaceAll(name.Value, "`", "")
	schema, certain := b.w.Schema(name)
	return table{name.Value, schema, certain}
}

// from is a read of a table, as the template of that name takes it.
type from struct {
	Table   string
	Filters []string
	// Group is the name of a row's group, or empty if rows are not grouped.
	Group string
}

// from reads the rows of a table that meet the filters and where, which may be nil.
func (b *builder) from(t table, where *suite.SQL, filters ...string) from {
	if where != nil {
		filters = append(filters, b.expression(where))
	}
	return from{Table: t.name, Filters: filters}
}

// fromChecked reads the rows that the check is about.
func (b *builder) fromChecked() from { return b.fromLast(b.check.Last) }

// fromLast is fromChecked with another length of time in place of the check's, if it has one.
func (b *builder) fromLast(last time.Duration) from {
	var filters []string
	if b.check.Partition != nil {
		clock := b.clock(*b.check.Partition)
		recent := clock.Since(beforeRun(last))
		if seeksTimeless(b.check, b.rules[0].Test) { // which has the scan to itself
			recent = "(" + recent + " OR " + clock.sql + " IS NULL)"
		}
		filters = []string{recent}
	}
	return b.grouped(b.table, b.from(b.table, b.check.Where, filters...))
}

// arrays are those that some paths go through, each inside the one before. The elements of the first are _e0, and so on.
type arrays []string

// element returns the alias of an array's elements, or reports that the array lies beside one that was entered.
func (a *arrays) element(array string) (alias string, ok bool) {
	i := slices.Index(*a, array)
	if i < 0 {
		i, *a = len(*a), append(*a, array)
	}
	return fmt.Sprint("_e", i), i == 0 || strings.HasPrefix(array, fmt.Sprintf("_e%d.", i-1))
}

// column spells a dotted path, and gives its type if that is known. It enters each array on the way, known from the
// schema or marked as NAME[], and with elements also an array at the end.
func (b *builder) column(t table, path suite.Text, entered *arrays, elements bool) (string, *value.Type) {
	sql, typ := row, t.schema
	parts := strings.Split(path.Value, ".")
	for i, part := range parts {
		name, marked := strings.CutSuffix(part, "[]")
		sql, typ = sql+"."+value.QuoteName(name), b.fieldType(t, typ, name, path.Pos)
		isArray := typ != nil && typ.Kind == value.Array
		if !marked && (!isArray || i == len(parts)-1 && !elements) {
			continue
		}
		var ok bool
		sql, ok = entered.element(sql)
		if !ok {
			b.w.Problems.Addf(path.Pos, "%s goes through another array than the columns before it, so they form no key", path.Value)
		}
		if typ != nil {
			typ = typ.Elem
		}
	}
	return sql, typ
}

func (b *builder) fieldType(t table, owner *value.Type, name string, pos suite.Pos) *value.Type {
	if pseudo := catalog.PseudoType(name); pseudo != nil || owner == nil {
		return pseudo
	}
	if i := owner.FieldIndex(name); i >= 0 {
		return owner.Fields[i].Type
	}
	if !b.w.Real && owner.Kind == value.Struct {
		b.w.Fail(pos, errors.New(cell.NoSuch("column", name, strings.Replace(t.name, ResultTable, "the result", 1), owner.Fields)))
	}
	return nil
}

// plainColumn is column for a path that must give one value a row.
func (b *builder) plainColumn(t table, path suite.Text, use string) (string, *value.Type) {
	var entered arrays
	sql, typ := b.column(t, path, &entered, false)
	if len(entered) > 0 {
		b.w.Problems.Addf(path.Pos, "%s goes through an array, and %s takes one value a row", path.Value, use)
	}
	return sql, typ
}

func (b *builder) plainColumns(t table, paths []suite.Text, use string) []string {
	columns := make([]string, len(paths))
	for i, path := range paths {
		columns[i], _ = b.plainColumn(t, path, use)
	}
	return columns
}
