package dialect

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/collation"
	"github.com/bqproof/bqproof/internal/sql/dialect/workaround"
	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/sqlerr"
	"github.com/bqproof/bqproof/internal/sql/syntax"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// converter copies one resolved tree into ir. Each getter is a call into the analyzer, so it asks for each fact once.
type converter struct {
	*analysis
	output           *gs.AnalyzerOutput
	seenTypes        map[uint64]*value.Type
	columnByID       map[int]ir.Column
	lastID           int
	ctes             map[string]*ir.CTE
	filters          partitionFilters
	correlation      correlation
	readsTable       map[*ir.CTE]bool
	scanned, sampled []*catalog.Table // once for each time
	written          map[int]int      // the index, in the target of DML, of each column ID

	routine         *catalog.Routine // whose body this is
	arguments       []*value.Type    // of that routine
	stored          bool             // in the body of a routine or view
	top             uint64           // the scan that may be WITH RECURSIVE
	nested          uint64           // the scan that is analyzed as a statement, but stands for a subquery
	limit           bool             // in a LIMIT or OFFSET
	inMergeClause   bool
	inJoinCondition bool
	inRecursive     bool // in a CTE of WITH RECURSIVE
	inRecursiveTerm bool
	recursiveReads  int
	references      int // in the longest chain of calls so far
}

func newConverter(a *analysis, output *gs.AnalyzerOutput) *converter {
	return &converter{analysis: a, output: output, seenTypes: map[uint64]*value.Type{}, columnByID: map[int]ir.Column{}}
}

func toInt(n int32) int { return int(n) }

// span is zero for a node that the text does not show.
func (c *converter) span(node gs.ResolvedNode) syntax.Span {
	location := must(node.GetParseLocationRangeOrNULL())
	if location == nil {
		return syntax.Span{}
	}
	from, to, _ := strings.Cut(must(location.GetString()), "-")
	start, _ := strconv.Atoi(from)
	end, _ := strconv.Atoi(to)
	return syntax.Span{Start: c.offset(start), End: c.offset(end)}
}

func (c *converter) refuse(node gs.ResolvedNode, format string, args ...any) {
	refuse(c.span(node).Start, format, args...)
}

// check fails at a node, if a rule of the catalog gave an error. What is only unsupported does not stop a description.
func (c *converter) check(node gs.ResolvedNode, err error) {
	if err != nil && (sqlerr.KindOf(err) != sqlerr.Unsupported || !c.skimps()) {
		fail(c.span(node).Start, err)
	}
}

// unsupported fails on valid SQL that ir cannot hold. It returns only to a description, which needs no tree.
func (c *converter) unsupported(node gs.ResolvedNode, what string) {
	if !c.skimps() {
		fail(c.span(node).Start, sqlerr.Unsupportedf("%s", what))
	}
}

// unknown is unsupported for a whole node. A description still checks what is inside it.
func (c *converter) unknown(node gs.ResolvedNode) {
	var words strings.Builder
	for i, letter := range strings.TrimSuffix(must(node.NodeKindString()), "Stmt") {
		if i > 0 && 'A' <= letter && letter <= 'Z' {
			words.WriteByte(' ')
		}
		words.WriteRune(letter)
	}
	c.unsupported(node, strings.ToUpper(words.String()))
	c.inspect(node)
}

func (c *converter) inspect(node gs.ResolvedNode) {
	for _, child := range must(node.GetChildNodes()) {
		switch child := child.(type) {
		case gs.ResolvedExprNode:
			c.expr(child)
		case gs.ResolvedScanNode:
			c.top = workaround.Address(child)
			c.scan(child)
		default:
			c.inspect(child)
		}
	}
}

// callee returns the body of a user's function, and puts any fault in it at the call. The scan is nil but for a table function.
func (c *converter) callee(call gs.ResolvedNode, declared *declaredRoutine, types []*value.Type, scan *ir.TableFunctionScan) *ir.Function {
	body, err := attempt(func() *instance { return c.instantiate(declared, types) })
	c.check(call, errors.Unwrap(err))
	if body == nil {
		return nil
	}
	if !slices.Contains(c.callees, body.function) {
		c.callees = append(c.callees, body.function)
	}
	c.references = max(c.references, body.references+1)
	var inner, outer []ir.Column
	if scan != nil {
		inner, outer = each(scan.Indexes, func(i int) ir.Column { return body.function.Query.Columns[i] }), scan.Columns
	}
	for _, r := range body.unfiltered {
		c.filters.inherit(r, inner, outer, c.span(call).Start)
	}
	return body.function
}

type simpleType struct {
	theirs gs.TypeKind
	ours   *value.Type
}

var simpleTypes = [...]simpleType{
	{gs.TypeKindTypeInt64, value.Int64Type},
	{gs.TypeKindTypeString, value.StringType},
	{gs.TypeKindTypeBool, value.BoolType},
	{gs.TypeKindTypeDouble, value.Float64Type},
	{gs.TypeKindTypeNumeric, value.NumericType},
	{gs.TypeKindTypeBignumeric, value.BigNumericType},
	{gs.TypeKindTypeBytes, value.BytesType},
	{gs.TypeKindTypeDate, value.DateType},
	{gs.TypeKindTypeTime, value.TimeType},
	{gs.TypeKindTypeDatetime, value.DatetimeType},
	{gs.TypeKindTypeTimestamp, value.TimestampType},
	{gs.TypeKindTypeInterval, value.IntervalType},
	{gs.TypeKindTypeJson, value.JSONType},
	{gs.TypeKindTypeGeography, value.GeographyType},
}

// enumType is the STRING that stands for an enum.
var enumType = &value.Type{Kind: value.String}

func (c *converter) typeOf(t gs.Googlesql_TypeNode) *value.Type {
	at := workaround.Address(t)
	converted := c.seenTypes[at]
	if converted == nil {
		converted = c.convertType(t)
		c.seenTypes[at] = converted
	}
	return converted
}

func (c *converter) convertType(t gs.Googlesql_TypeNode) *value.Type {
	switch t := t.(type) {
	case *gs.ArrayType:
		return value.ArrayOf(c.typeOf(must(t.ElementType())))
	case *gs.RangeType:
		return value.RangeOf(c.typeOf(must(t.ElementType())))
	case *gs.EnumType:
		return enumType
	case *gs.StructType:
		return value.StructOf(each(must(t.Fields()), func(field *gs.StructField) value.Field {
			return value.Field{Name: field.Name, Type: c.typeOf(field.Type_)}
		})...)
	}
	kind := must(t.Kind())
	for _, simple := range simpleTypes {
		if simple.theirs == kind {
			return simple.ours
		}
	}
	refuse(0, "Type not found: %s", must(t.DebugString(false)))
	return nil
}

func (c *converter) column(column *gs.ResolvedColumn) ir.Column {
	id := int(must(column.ColumnId()))
	converted, ok := c.columnByID[id]
	if !ok {
		converted = ir.Column{ID: id, Name: must(column.Name()), Type: c.typeOf(must(column.Type()))}
		c.columnByID[id] = converted
	}
	return converted
}

func (c *converter) columnList(columns []*gs.ResolvedColumn) []ir.Column {
	return each(columns, c.column)
}

func (c *converter) referenced(reference *gs.ResolvedColumnRef) ir.Column {
	column := c.column(must(reference.Column()))
	c.correlation.readColumn(column)
	return column
}

// readsSome reports whether a node, or any within it, reads a column that passes a test.
func (c *converter) readsSome(node gs.ResolvedNode, test func(ir.Column) bool) bool {
	if read, ok := node.(*gs.ResolvedColumnRef); ok {
		return test(c.column(must(read.Column())))
	}
	return slices.ContainsFunc(must(node.GetChildNodes()), func(child gs.ResolvedNode) bool { return c.readsSome(child, test) })
}

func (c *converter) newColumn(name string, t *value.Type) ir.Column {
	c.lastID = max(c.lastID, int(must(c.output.MaxColumnId()))) + 1
	return ir.Column{ID: c.lastID, Name: name, Type: t}
}

func (c *converter) computed(node *gs.ResolvedComputedColumn) ir.Computed {
	computed := ir.Computed{Column: c.column(must(node.Column())), Expr: c.expr(must(node.Expr()))}
	c.filters.derive(computed)
	return computed
}

// collationName reads the collation that an operation compares by.
func collationName(resolved *gs.ResolvedCollation) string {
	if resolved == nil {
		return ""
	}
	var items []string
	for i := range must(resolved.NumChildren()) {
		items = append(items, collationName(must(resolved.Child(int32(i)))))
	}
	return cmp.Or(collation.OfItems(items...), must(resolved.CollationName()))
}

// declaredCollation is collationName for the constraints of a column.
func declaredCollation(c *catalog.Constraints) string {
	if c == nil {
		return ""
	}
	return cmp.Or(collation.OfItems(each(c.Children, declaredCollation)...), c.Collation)
}

type collatedNode interface {
	CollationList() ([]*gs.ResolvedCollation, error)
}

func (c *converter) collations(node collatedNode) []string {
	if !c.collation {
		return nil
	}
	return each(must(node.CollationList()), collationName)
}

// columnCollation returns the collations within a column's type, or nil.
func (c *converter) columnCollation(column *gs.ResolvedColumn) *catalog.Constraints {
	if !c.collation {
		return nil
	}
	annotations := must(column.TypeAnnotationMap())
	if annotations == nil {
		return nil
	}
	proto := must(gs.NewAnnotationMapProto())
	check(annotations.Serialize(proto))
	return decodeCollation(workaround.Message(must(proto.SerializeAsString())))
}
