package dialect

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// The cases of a suite often differ only in their rows. So a text is analyzed without them, once, and that tree is copied for each.
// This is only ever a shortcut: on any doubt, and on any error, the text is analyzed as it stands.

// shape is a text without the literals that are read here.
type shape struct {
	text string
	// rows are the elements of its arrays, by the offset of ARRAY in text.
	rows map[int][]token
	// number is the INT64 that is the first column of a query without FROM, for which text has 0. It is NULL if there is none.
	number value.Value
}

// shapeOf returns that of the part of a text which has these tokens.
func shapeOf(text string, all []token) shape {
	s, copied := shape{rows: map[int][]token{}}, all[0].start
	var rest strings.Builder
	if number, ok := leadingNumber(all); ok {
		rest.WriteString(text[copied:all[1].start] + "0")
		s.number, copied = value.NewInt64(number), all[1].end()
	}
	for array, elements := range rowArrays(all) {
		s.rows[rest.Len()+array-copied] = elements
		rest.WriteString(text[copied:elements[0].end()])
		copied = elements[len(elements)-1].start
	}
	s.text = rest.String() + text[copied:spanOf(all).End]
	return s
}

// leadingNumber reads the N of SELECT N AS, in a query that has no other clause which could refer to it.
func leadingNumber(all []token) (int64, bool) {
	if len(all) < 3 || !all[0].is("SELECT") || !all[2].is("AS") {
		return 0, false
	}
	number, err := strconv.ParseInt(all[1].text, 10, 64)
	for i := range outermost(all) {
		if all[i].is("FROM") || endsSelect(all[i:]) {
			return 0, false
		}
	}
	return number, err == nil
}

// template is the tree of a query, of DML or of an expression, and what is needed to copy it for another text.
type template struct {
	text    string
	tree    any // an ir.Statement or an ir.Expr
	lookups Lookups
	lastID  int
	// arrays are those of the shape's rows, by their offsets.
	arrays     map[int]*ir.Literal
	scans      []*ir.TableScan
	subqueries []*ir.Subquery
	comparands []comparand
	callees    []*ir.Function
	readsTable bool // outside any subquery
	// description is set if it was described, and that refers to no place in the text.
	description *Description
	// plain is set if it has no collation and is no value table, so that its column types tell all about its result.
	plain bool
	// portable is set if any tables will do that differ from its own only in their names.
	portable bool
}

// templateKey is what a template depends on, apart from tables and routines.
type templateKey struct {
	text, scope string
	// shaped is set if the text is that of a shape.
	shaped bool
	role   role
	// general is set if the text is without its constants.
	general bool
}

func (k templateKey) generalized() templateKey {
	k.text, k.general = withoutConstants(k.text), true
	return k
}

func (a *analysis) templateKey(text string, shaped bool) templateKey {
	var scope strings.Builder
	scope.WriteString(a.zone().String() + strconv.FormatBool(a.scope.View) + strconv.FormatBool(a.isExpression))
	if a.target != nil {
		scope.WriteString(a.target.String())
	}
	scope.WriteString(value.StructOf(a.scope.Variables...).String())
	scope.WriteString(value.StructOf(a.scope.Parameters...).String())
	for _, in := range a.standIns {
		scope.WriteString(" " + strconv.Itoa(in.table.number))
	}
	return templateKey{text: text, scope: scope.String(), shaped: shaped, role: a.role}
}

// takesTemplates reports whether the scope is one that templateKey tells from all others.
func (a *analysis) takesTemplates() bool {
	return len(a.scope.Positional) == 0 && !a.scope.InferParameters
}

// keep makes a template of the tree that the analysis has just given.
func (a *analysis) keep(key templateKey, tree any) *template {
	t := &template{
		text: a.text, tree: tree, lookups: a.lookups, lastID: a.columnIDs,
		arrays: a.holes, scans: a.scans, subqueries: a.subqueries, comparands: a.comparands, callees: a.callees, readsTable: a.scansTable,
		plain: !a.collation && !a.description.ValueTable, portable: !a.tiedToTables,
	}
	a.templates[key] = t
	if len(t.comparands) > 0 {
		a.templates[key.generalized()] = t
	}
	a.weight += 10 + len(key.text)/100
	return t
}

// offer keeps the tree of a description, since what is described is often analyzed next.
func (a *analysis) offer(tree any) {
	if !a.takesTemplates() || a.skimped {
		return
	}
	t := a.keep(a.templateKey(a.text, false), tree)
	a.offered = true
	if len(a.description.Variables)+len(a.description.TableCalls) == 0 {
		t.description = new(a.description)
	}
}

// describedAlike returns the description of a text that differs from this one only in its comparands, or else nil.
func (a *analysis) describedAlike() *Description {
	if !a.takesTemplates() || !opensQuery(a.text) {
		return nil
	}
	t, _ := a.known(a.templateKey(a.text, false))
	if t == nil || t.description == nil {
		return nil
	}
	description := *t.description
	description.Columns = slices.Clone(description.Columns)
	return &description
}

// known returns a template that fits the text and the scope, and the edit that gives it their comparands and tables.
func (a *analysis) known(key templateKey) (*template, ir.Edit) {
	if t, edit := a.fitting(key); t != nil || !a.isExpression && !opensQuery(key.text) {
		return t, edit
	}
	if t, edit := a.fitting(key.generalized()); t != nil && t.swapComparands(key.text, edit, a.zone()) {
		return t, edit
	}
	return nil, ir.Edit{}
}

// fitting returns the template of a key if that fits the scope, and the edit that gives it the scope's tables and functions.
func (a *analysis) fitting(key templateKey) (*template, ir.Edit) {
	t, source := a.templates[key], orEmpty(a.scope.Catalog)
	if t == nil {
		return nil, ir.Edit{}
	}
	tables, fits := t.lookups.tablesIn(source)
	edit := ir.Edit{Substitutes: tables}
	if fits && (t.portable || len(tables) == 0) && (t.lookups.routines.hold(source, Catalog.Routine, true) || a.swapBodies(t, edit)) {
		return t, edit
	}
	return nil, ir.Edit{}
}

// fromShape returns the template of a shape, and the edit that gives it the shape's literals. It is nil if there is none.
func (a *analysis) fromShape(s shape) (*template, ir.Edit) {
	key := a.templateKey(s.text, true)
	t, edit := a.known(key)
	if t == nil {
		t, edit = a.analyzeShape(key, s), ir.Edit{Substitutes: map[any]any{}}
	}
	if t == nil || !t.fill(s, edit, a) {
		return nil, ir.Edit{}
	}
	return t, edit
}

func (a *analysis) analyzeShape(key templateKey, s shape) *template {
	bare := &analysis{
		request: a.request, text: s.text, scope: a.scope, target: a.target, isExpression: a.isExpression,
		role: a.role, standIns: a.standIns,
	}
	bare.holes = make(map[int]*ir.Literal, len(s.rows))
	for offset := range s.rows {
		bare.holes[offset] = nil
	}
	tree, err := attempt(bare.whole)
	if err != nil {
		return nil
	}
	return bare.keep(key, tree)
}

// fill adds a shape's literals to an edit, and reports whether all could be read.
func (t *template) fill(s shape, edit ir.Edit, a *analysis) bool {
	offsets := slices.Sorted(maps.Keys(t.arrays)) // which longer comparands have moved
	if len(offsets) != len(s.rows) {
		return false
	}
	for i, offset := range slices.Sorted(maps.Keys(s.rows)) {
		hole := t.arrays[offsets[i]]
		if hole == nil {
			return false
		}
		array, ok := readRows(s.rows[offset], hole.Type, a.zone())
		if !ok {
			return false
		}
		edit.Substitutes[hole] = literal(array, hole.Type)
	}
	if s.number.IsNull() {
		return true
	}
	hole := t.firstColumn()
	if hole != nil {
		edit.Substitutes[hole] = literal(s.number, value.Int64Type)
	}
	return hole != nil
}

// firstColumn returns the literal that is a query's first column, or nil.
func (t *template) firstColumn() *ir.Literal {
	query, ok := t.tree.(*ir.QueryStatement)
	if !ok {
		return nil
	}
	project, ok := query.Query.Scan.(*ir.ProjectScan)
	if !ok || project.Exprs[0].Column.ID != query.Query.Columns[0].ID {
		return nil
	}
	constant, _ := project.Exprs[0].Expr.(*ir.Literal)
	return constant
}

// shortcut returns the tree of a query or an expression without analyzing the text as it stands, or else nil.
func (a *analysis) shortcut() any {
	if !a.takesTemplates() {
		return nil
	}
	if t, edit := a.known(a.templateKey(a.text, false)); t != nil {
		return ir.Copy(t.tree, edit)
	}
	if !a.isExpression && !opensQuery(a.text) || !mayHoldRows(a.text) {
		return nil
	}
	checkDepth(a.text)
	all := slices.Collect(tokens(a.text))
	if !holdsRows(all) {
		return nil
	}
	if tree := a.compose(all); tree != nil {
		return tree
	}
	if t, edit := a.fromShape(shapeOf(a.text, all)); t != nil {
		return ir.Copy(t.tree, edit)
	}
	return nil
}

func opensQuery(text string) bool {
	for first := range tokens(text) {
		return first.is("SELECT") || first.is("WITH")
	}
	return false
}

// mayHoldRows is a glance, which misses those that are not spelled as we spell them.
func mayHoldRows(text string) bool {
	return strings.Contains(text, "UNNEST(") && strings.Contains(text, "ARRAY<")
}
