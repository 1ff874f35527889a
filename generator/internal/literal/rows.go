package literal

import (
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/internal/names"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/ir"
	"github.com/bqproof/bqproof/internal/value"
)

// Table is the shape that rows must fit.
type Table struct {
	Name     string // for messages
	Columns  []ir.TableColumn
	Defaults *suite.Node
	Header   []suite.Field // columns that a file names, even without rows
	Stored   bool
	// Dense keeps every column in the array, which a reader needs if it counts on the rows' order.
	Dense bool
}

// Rows is rows as SQL.
type Rows struct {
	Array string // a typed array of structs
	// Select is empty if Array has every column. Otherwise it is a select list that adds the columns that no row sets.
	Select string
}

// Query returns a query that gives the rows.
func (r Rows) Query() string {
	if r.Select == "" {
		return "SELECT * FROM UNNEST(" + r.Array + ")"
	}
	return "SELECT " + r.Select + "\nFROM UNNEST(" + r.Array + ")"
}

// mostPaddingCells is how many omitted cells are written out, before their columns move to a select list.
const mostPaddingCells = 64

// Rows spells a list of mappings. A pseudo-column goes under its stand-in's name.
func (w *Writer) Rows(rows []*suite.Node, table Table) Rows {
	fields := Fields(table.Columns)
	owner := func() string { return table.Name }
	w.match(&suite.Node{Fields: table.Header}, fields, "column", owner)
	fallbacks := w.match(table.Defaults, fields, "column", owner)
	cells := make([][]*suite.Node, len(rows))
	for i, row := range rows {
		cells[i] = w.match(row, fields, "column", owner)
	}
	slots := make([]slot, len(fields))
	for i, column := range table.Columns {
		slots[i] = slot{name: "column " + column.Name, typ: column.Type, constraints: column.Constraints, stored: table.Stored}
		if fallbacks[i] == nil && column.Default != "" && len(rows) > 0 {
			fallbacks[i] = &suite.Node{Kind: suite.Expression, Text: column.Default, Pos: rows[0].Pos}
		}
		if column.Pseudo {
			fields[i].Name = names.StandIn(column.Name)
		}
	}

	kept := keptColumns(cells, fallbacks, table)
	keptFields := make([]value.Field, len(kept))
	for i, column := range kept {
		keptFields[i] = fields[column]
	}
	var sql strings.Builder
	sql.WriteString(value.ArrayOf(value.StructOf(keptFields...)).String() + "[")
	for i, row := range rows {
		if i > 0 {
			sql.WriteByte(',')
		}
		sql.WriteString("\n  ")
		writeTuple(&sql, len(kept), func(k int) {
			column := kept[k]
			w.writeOrDefault(&sql, cells[i][column], fallbacks[column], row.Pos, &slots[column])
		})
	}
	sql.WriteByte(']')
	if len(kept) == len(fields) {
		return Rows{Array: sql.String()}
	}

	selected := make([]string, len(fields))
	for i, field := range fields {
		selected[i] = value.QuoteName(field.Name)
		if _, isKept := slices.BinarySearch(kept, i); !isKept {
			var null strings.Builder
			w.writeNull(&null, &suite.Node{Pos: rows[0].Pos}, &slots[i])
			selected[i] = "CAST(" + null.String() + " AS " + field.Type.String() + ") AS " + selected[i]
		}
	}
	return Rows{Array: sql.String(), Select: strings.Join(selected, ", ")}
}

// keptColumns returns the indexes of the columns that go into the array: all, unless that would pad it with many NULLs.
func keptColumns(cells [][]*suite.Node, fallbacks []*suite.Node, table Table) []int {
	var all, set []int
	for i := range table.Columns {
		all = append(all, i)
		if i == 0 || fallbacks[i] != nil || slices.ContainsFunc(cells, func(row []*suite.Node) bool { return row[i] != nil }) {
			set = append(set, i)
		}
	}
	if table.Dense || (len(all)-len(set))*len(cells) <= mostPaddingCells {
		return all
	}
	return set
}

// Fields returns the columns' names and types.
func Fields(columns []ir.TableColumn) []value.Field {
	fields := make([]value.Field, len(columns))
	for i, column := range columns {
		fields[i] = value.Field{Name: column.Name, Type: column.Type}
	}
	return fields
}

// Columns returns plain columns with the fields' names and types.
func Columns(fields []value.Field) []ir.TableColumn {
	columns := make([]ir.TableColumn, len(fields))
	for i, field := range fields {
		columns[i] = ir.TableColumn{Name: field.Name, Type: field.Type}
	}
	return columns
}
