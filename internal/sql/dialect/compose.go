package dialect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bqproof/bqproof/internal/sql/ir"
)

// The cases of one query differ in the columns that their fixtures give and in those that they compare, and the cases of a suite
// share their tables. So a text with rows is analyzed piece by piece, each by its shape, and the trees are joined.
// This is only ever a shortcut: a piece that cannot be taken apart is analyzed whole, and on any error so is the text around it.

// composer joins the trees of a text's pieces.
type composer struct {
	*analysis
	lastID int // of the columns so far
	depth  int
}

// deepestPiece bounds how often a part of a text is analyzed, when each piece around it fails in turn.
const deepestPiece = 8

// composed is the tree of a piece: an *ir.QueryStatement or an ir.Expr. Its zero value is none.
type composed struct {
	tree       any
	readsTable bool
}

func (c composed) query() ir.Query { return c.tree.(*ir.QueryStatement).Query }

// compose returns the tree of the text, which has these tokens, or nil if it has no pieces or any of them fails.
func (a *analysis) compose(all []token) any {
	if !isOneStatement(all) || slices.ContainsFunc(all, func(t token) bool {
		return len(t.text) > len(standInPrefix) && strings.HasPrefix(t.name(), standInPrefix)
	}) {
		return nil
	}
	c := &composer{analysis: a}
	return c.fromPieces(piece{tokens: all}, nil).tree
}

// piece returns the tree of a piece that sees some CTEs.
func (c *composer) piece(p piece, ctes []standIn) composed {
	c.depth++
	defer func() { c.depth-- }()
	if c.depth < deepestPiece && holdsRows(p.tokens) {
		if joined := c.fromPieces(p, ctes); joined.tree != nil {
			return joined
		}
	}
	return c.frame(p.role, c.text, p.tokens, ctes)
}

// fromPieces returns the tree of a piece that has others in it.
func (c *composer) fromPieces(p piece, ctes []standIn) composed {
	entries, body := splitWith(p.query())
	if entries == nil && p.role == relation {
		if inputs := splitUnion(c.text, body); inputs != nil {
			return c.unite(inputs, ctes)
		}
	}
	pieces := piecesIn(body)
	if len(entries)+len(pieces) == 0 || body[0].is("WITH") {
		return composed{}
	}
	var defined []*ir.CTE
	for _, entry := range entries {
		found := c.piece(piece{tokens: entry.query, role: relation}, ctes)
		if found.tree == nil {
			return composed{}
		}
		cte := &ir.CTE{Name: entry.name, Query: found.query()}
		defined = append(defined, cte)
		ctes = append(slices.Clip(ctes), standIn{table: c.standInTable(entry.name, found, relation), cte: cte})
	}

	var text strings.Builder
	text.WriteString(c.text[p.tokens[0].start:p.query()[0].start])
	standIns, copied := slices.Clip(ctes), body[0].start
	for i, inner := range pieces {
		name, found := standInPrefix+strconv.Itoa(i), c.piece(inner, ctes)
		if found.tree == nil {
			return composed{}
		}
		standIns = append(standIns, standIn{table: c.standInTable(name, found, inner.role), piece: found})
		if inner.role != relation {
			name = "SELECT item FROM " + name
		}
		text.WriteString(c.text[copied:inner.place.Start] + " " + name + " ")
		copied = inner.place.End
	}
	frame := text.String() + c.text[copied:spanOf(p.tokens).End]
	return c.frame(p.role, frame, slices.Collect(tokens(frame)), standIns).within(defined)
}

// within puts a query, or that of a subquery, under a WITH clause.
func (c composed) within(ctes []*ir.CTE) composed {
	if len(ctes) == 0 {
		return c
	}
	with := func(body ir.Scan) ir.Scan {
		return &ir.WithScan{Relation: ir.Relation{Columns: body.Output()}, CTEs: ctes, Body: body}
	}
	switch tree := c.tree.(type) {
	case *ir.QueryStatement:
		tree.Query.Scan = with(tree.Query.Scan)
	case *ir.Subquery:
		tree.Query = with(tree.Query)
	default:
		return composed{}
	}
	return c
}

// unite returns the tree of a UNION ALL, if its inputs have the very same types.
func (c *composer) unite(inputs [][]token, ctes []standIn) composed {
	set, readsTable := &ir.SetScan{}, false
	sameType := func(x, y ir.Column) bool { return x.Type == y.Type || x.Type.String() == y.Type.String() }
	for _, input := range inputs {
		found := c.piece(piece{tokens: input, role: relation}, ctes)
		if found.tree == nil || set.Inputs != nil && !slices.EqualFunc(set.Inputs[0].Columns, found.query().Columns, sameType) {
			return composed{}
		}
		set.Inputs, readsTable = append(set.Inputs, found.query()), readsTable || found.readsTable
	}
	set.Columns = c.newColumns(set.Inputs[0].Columns)
	return composed{&ir.QueryStatement{Query: ir.Query{Scan: set, Columns: set.Columns}}, readsTable}
}

func (c *composer) newColumns(like []ir.Column) []ir.Column {
	return each(like, func(column ir.Column) ir.Column {
		c.lastID++
		column.ID = c.lastID
		return column
	})
}

// frame returns the tree of some tokens of a text, in which stand-ins have taken the place of any pieces.
func (c *composer) frame(role role, text string, list []token, standIns []standIn) composed {
	a := &analysis{request: c.request, scope: c.scope, role: role, standIns: standIns, isExpression: role != relation}
	if role == wholeText {
		a.isExpression, a.target = c.isExpression, c.target
	}
	if slices.ContainsFunc(standIns, func(in standIn) bool { return in.table == nil }) {
		return composed{}
	}
	a.scope.Catalog = withStandIns{orEmpty(c.scope.Catalog), standIns}
	s := shapeOf(text, list)
	t, edit := a.fromShape(s)
	if t == nil && len(s.rows) > 0 { // which only the analyzer can read
		t, edit = a.fromShape(shape{text: spanOf(list).In(text)})
	}
	if t == nil || !t.plain || !t.portable {
		return composed{}
	}
	edit.Shift, edit.Renumbered = c.lastID, map[int]int{}
	c.lastID += t.lastID
	for _, in := range standIns {
		if !c.substitute(in, t, edit) {
			return composed{}
		}
	}
	return composed{ir.Copy(t.tree, edit), t.readsTable}
}

// substitute adds to an edit what takes the place of a stand-in, and reports whether the template reads it as expected.
func (c *composer) substitute(in standIn, t *template, edit ir.Edit) bool {
	scans := slices.DeleteFunc(slices.Clone(t.scans), func(scan *ir.TableScan) bool { return scan.Table != &in.table.Table })
	if in.cte == nil && len(scans) != 1 || slices.ContainsFunc(scans, func(scan *ir.TableScan) bool { return scan.AsOf != nil }) {
		return false
	}
	if subquery, ok := in.piece.tree.(*ir.Subquery); ok {
		at := slices.IndexFunc(t.subqueries, func(hole *ir.Subquery) bool {
			project, _ := hole.Query.(*ir.ProjectScan)
			return hole.Kind == subquery.Kind && project != nil && project.Input == scans[0]
		})
		if at >= 0 {
			edit.Substitutes[t.subqueries[at]] = subquery
		}
		return at >= 0
	}
	for _, scan := range scans {
		var source ir.Query
		if in.cte == nil {
			source = in.piece.query()
		} else {
			source.Columns = c.newColumns(in.cte.Query.Columns)
			source.Scan = &ir.CTEScan{Relation: ir.Relation{Columns: source.Columns}, CTE: in.cte}
		}
		edit.Substitutes[scan] = source.Scan
		for i, index := range scan.Indexes {
			edit.Renumbered[scan.Columns[i].ID] = source.Columns[index].ID
		}
	}
	return true
}
