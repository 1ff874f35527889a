package literal

import (
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/internal/names"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/cell"
	"github.com/bqproof/bqproof/internal/sql/probe"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// Table is the shape that rows must fit.
type Table struct {
	Name     string // for messages
	Columns  []catalog.Column
	Defaults *suite.Node
	Header   []suite.Field // columns that a file names, even without rows
	Stored   bool
	// Dense keeps every column in the array, which a reader needs if it counts on the rows' order.
	Dense bool
}

// Rows is rows as SQL.
type Rows struct {
	Array string // a typed array of structs
	// Padded is empty if Array has every column. Otherwise it is a SELECT list that adds those which no row sets.
	Padded string
	// ends are the offsets in Array at which its opening and each row end.
	ends []int
}

// Arrays divides Array into arrays of at most so many bytes, unless one row is longer.
func (r Rows) Arrays(mostBytes int) (arrays []string) {
	opening, start := r.Array[:r.ends[0]], r.ends[0]
	for i, end := range r.ends[1:] {
		if isLast := i+2 == len(r.ends); isLast || len(opening)+r.ends[i+2]-start > mostBytes {
			arrays, start = append(arrays, opening+r.Array[start:end]+"]"), end+len(",")
		}
	}
	if arrays == nil {
		return []string{r.Array}
	}
	return arrays
}

// Query returns a query that gives the rows as a table does, in no promised order.
func (r Rows) Query() string {
	if r.Padded == "" {
		return "SELECT * FROM " + probe.UnnestRows(r.Array)
	}
	return "SELECT " + r.Padded + "\nFROM " + probe.UnnestRows(r.Array)
}

// Columns that no row sets are written once, if there are more rows and omitted cells than these.
const (
	mostPaddedRows  = 3
	mostPaddedCells = 64
)

func (w *Writer) grid(rows []*suite.Node, table Table) *cell.Grid[string] {
	return w.reader().Grid(rows, cell.Table{
		Name: table.Name, Columns: table.Columns, Defaults: table.Defaults, Header: table.Header, Stored: table.Stored,
	})
}

// Omitted checks a table's header and defaults. It returns what spells a column's value, with its type, for rows at a place that omit it.
func (w *Writer) Omitted(table Table, pos suite.Pos) func(column int) string {
	grid := w.grid([]*suite.Node{{Kind: suite.Mapping, Pos: pos}}, table)
	return func(column int) string {
		return cast(grid.Cell(0, column), table.Columns[column].Type)
	}
}

// Rows spells a list of mappings. A pseudo-column goes under its stand-in's name.
func (w *Writer) Rows(rows []*suite.Node, table Table) Rows {
	grid := w.grid(rows, table)
	fields := catalog.FieldsOf(table.Columns)
	for i, column := range table.Columns {
		if column.Pseudo {
			fields[i].Name = names.StandIn(column.Name)
		}
	}

	set, unset := splitColumns(grid, len(rows), table)
	spelled := arrayOf(grid, len(rows), fields, set)
	if len(unset) == 0 {
		return spelled
	}
	items := make([]string, len(fields))
	for i, field := range fields {
		items[i] = value.QuoteName(field.Name)
	}
	for _, column := range unset {
		omitted, t := grid.Cell(0, column), fields[column].Type
		if omitted != (speller{}).Array(nil, t) { // which has its type already
			omitted = cast(omitted, t)
		}
		items[column] = omitted + " AS " + items[column]
	}
	spelled.Padded = strings.Join(items, ", ")
	return spelled
}

// arrayOf spells some columns of a grid's rows.
func arrayOf(grid *cell.Grid[string], rowCount int, fields []value.Field, columns []int) (array Rows) {
	listed := make([]value.Field, len(columns))
	for i, column := range columns {
		listed[i] = fields[column]
	}
	var sql strings.Builder
	sql.WriteString(value.ArrayOf(value.StructOf(listed...)).String() + "[")
	array.ends = []int{sql.Len()}
	cells := make([]string, len(columns))
	for row := range rowCount {
		if row > 0 {
			sql.WriteByte(',')
		}
		for i, column := range columns {
			cells[i] = grid.Cell(row, column)
		}
		sql.WriteString("\n  " + Tuple(cells))
		array.ends = append(array.ends, sql.Len())
	}
	array.Array = sql.String() + "]"
	return array
}

// splitColumns returns the indexes of the columns that go into every row, and of those that are written once.
func splitColumns(grid *cell.Grid[string], rowCount int, table Table) (set, unset []int) {
	for i := range table.Columns {
		if i == 0 || grid.IsSet(i) {
			set = append(set, i)
		} else {
			unset = append(unset, i)
		}
	}
	if table.Dense || rowCount <= mostPaddedRows || len(unset)*rowCount <= mostPaddedCells {
		return slices.Sorted(slices.Values(append(set, unset...))), nil
	}
	return set, unset
}
