package dialect

import (
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// standIn is a table that the analyzer sees in place of a CTE or a piece.
type standIn struct {
	table *standInTable // nil if no table can have its columns
	cte   *ir.CTE
	piece composed // unless it is a CTE
}

// standInPrefix opens the name of the stand-in for a piece.
const standInPrefix = "bqproof_piece_"

// standInTable is the same for all that the analyzer need not tell apart.
type standInTable struct {
	catalog.Table
	// readsTable is set if what it stands for does. BigQuery refuses some uses of a table that it allows of rows from an array.
	readsTable bool
	// number tells it from the others of its workspace.
	number int
}

type standInKey struct {
	name, row  string
	readsTable bool
}

// standInTable returns the table for a CTE or a piece. That of an expression has the one column item.
func (w *workspace) standInTable(name string, found composed, role role) *standInTable {
	var fields []value.Field
	switch subquery, _ := found.tree.(*ir.Subquery); {
	case role == relation:
		fields = found.query().Fields()
	case subquery == nil:
		return nil
	case role == arraySubquery:
		fields = []value.Field{{Name: "item", Type: subquery.Type.Elem}}
	default:
		fields = []value.Field{{Name: "item", Type: subquery.Type}}
	}
	if slices.ContainsFunc(fields, func(field value.Field) bool { return field.Name == "" }) {
		return nil
	}
	return remember(w, w.standInTables, standInKey{name, value.StructOf(fields...).String(), found.readsTable}, func() *standInTable {
		return &standInTable{catalog.Table{Name: name, Columns: catalog.ColumnsOf(fields)}, found.readsTable, len(w.standInTables)}
	})
}

// isStored reports whether a table is a real one, or stands for something that reads one.
func (a *analysis) isStored(table *catalog.Table) bool {
	return !slices.ContainsFunc(a.standIns, func(in standIn) bool { return &in.table.Table == table && !in.table.readsTable })
}

// withStandIns is a catalog with stand-ins in front of it, of which a later one hides an earlier one.
type withStandIns struct {
	Catalog
	standIns []standIn
}

func (w withStandIns) Table(name string) *catalog.Table {
	for _, in := range slices.Backward(w.standIns) {
		if strings.EqualFold(name, in.table.Name) {
			return &in.table.Table
		}
	}
	return w.Catalog.Table(name)
}
