package dialect

import (
	"slices"
	"strings"

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/dialect/workaround"
	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/syntax"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// expr gives nil for an absent expression.
func (c *converter) expr(node gs.ResolvedExprNode) ir.Expr {
	switch node := node.(type) {
	case nil, *gs.ResolvedDMLDefault:
		return nil
	case *gs.ResolvedLiteral:
		return c.literal(node)
	case *gs.ResolvedColumnRef:
		return reference(c.referenced(node))
	}
	typed := ir.Typed{Type: c.typeOf(must(node.Type()))}
	switch node := node.(type) {
	case *gs.ResolvedFunctionCall:
		return c.scalarCall(node, typed)
	case *gs.ResolvedCast:
		return c.cast(node, typed)
	case *gs.ResolvedMakeStruct:
		return &ir.MakeStruct{Typed: typed, Fields: each(must(node.FieldList()), c.expr)}
	case *gs.ResolvedGetStructField:
		return c.getField(node, typed)
	case *gs.ResolvedGetJsonField:
		name := literal(value.NewString(must(node.FieldName())), value.StringType)
		return &ir.Call{Typed: typed, Name: "$subscript", Args: []ir.Expr{c.expr(must(node.Expr())), name}}
	case *gs.ResolvedWithExpr:
		return &ir.Let{Typed: typed, Bindings: each(must(node.AssignmentList()), c.computed), Body: c.expr(must(node.Expr()))}
	case *gs.ResolvedSubqueryExpr:
		return c.subquery(node, typed)
	case *gs.ResolvedConstant:
		return c.variable(node, typed)
	case *gs.ResolvedSystemVariable:
		name := strings.ToLower(strings.Join(must(node.NamePath()), "."))
		if c.stored && name != "session_id" && name != "location" {
			c.refuse(node, "System variable @@%s is not allowed in the body of a function or view", name)
		}
		return &ir.SystemVariableRef{Typed: typed, Name: name}
	case *gs.ResolvedParameter:
		parameter := ir.ParameterRef{Typed: typed, Name: strings.ToLower(must(node.Name())), Position: max(int(must(node.Position()))-1, 0)}
		if c.scope.InferParameters {
			c.description.Parameters = append(c.description.Parameters, parameter)
		}
		return &parameter
	case *gs.ResolvedArgumentRef:
		return &ir.ArgumentRef{Typed: typed, Index: c.parameterIndex(must(node.Name()))}
	}
	c.unknown(node)
	return literal(value.Value{}, typed.Type)
}

func reference(column ir.Column) *ir.ColumnRef {
	return &ir.ColumnRef{Typed: ir.Typed{Type: column.Type}, ID: column.ID}
}

func (c *converter) parameterIndex(name string) int {
	return slices.IndexFunc(c.routine.Parameters, func(p catalog.Parameter) bool { return strings.EqualFold(p.Name, name) })
}

func (c *converter) getField(node *gs.ResolvedGetStructField, typed ir.Typed) ir.Expr {
	return &ir.GetField{Typed: typed, Struct: c.expr(must(node.Expr())), Index: int(must(node.FieldIdx()))}
}

func (c *converter) variable(node *gs.ResolvedConstant, typed ir.Typed) ir.Expr {
	name := must(must(node.Constant()).Name())
	switch {
	case c.stored:
		c.refuse(node, "Unrecognized name: %s", name)
	case c.limit:
		c.refuse(node, "LIMIT expects an integer literal or parameter")
	case c.isPivotValue(c.span(node).Start):
		c.refuse(node, "The IN list of PIVOT cannot have the variable %s", name)
	case c.describing:
		// The span may take in brackets, and the fields after the name.
		span := c.span(node)
		for t := range tokens(span.In(c.text)) {
			if t.name() == name {
				start := span.Start + t.start
				c.description.Variables = append(c.description.Variables, syntax.Span{Start: start, End: start + len(t.text)})
				break
			}
		}
	}
	return &ir.VariableRef{Typed: typed, Name: name}
}

func (c *converter) cast(node *gs.ResolvedCast, typed ir.Typed) ir.Expr {
	cast := &ir.Cast{
		Typed:   typed,
		Operand: c.expr(must(node.Expr())),
		Safe:    must(node.ReturnNullOnError()),
		Format:  c.expr(must(node.Format())),
	}
	toDecimal := typed.Type.Contains(value.Numeric, value.BigNumeric)
	if operand, ok := cast.Operand.(*ir.Literal); ok && !c.folds() && toDecimal && !c.skimps() {
		cast.Operand = exactDecimals(operand, typed.Type, c.span(must(node.Expr())).In(c.text))
	}
	if cast.Format != nil {
		cast.Zone = c.expr(must(node.TimeZone()))
	}
	takesParameters := typed.Type.Contains(value.String, value.Bytes, value.Numeric, value.BigNumeric)
	if takesParameters && typeParameters(must(must(node.TypeModifiers()).TypeParameters())) != nil {
		c.refuse(node, "Parameterized types are not allowed in CAST expressions.")
	}
	return cast
}

func (c *converter) subquery(node *gs.ResolvedSubqueryExpr, typed ir.Typed) ir.Expr {
	subquery := &ir.Subquery{Typed: typed}
	switch must(node.SubqueryType()) {
	case gs.ResolvedSubqueryExprEnums_SubqueryTypeScalar:
		subquery.Kind = ir.ScalarSubquery
	case gs.ResolvedSubqueryExprEnums_SubqueryTypeArray:
		subquery.Kind = ir.ArraySubquery
		if !isOrdered(must(node.Subquery())) {
			subquery.Site = c.wordSite("ARRAY", node)
		}
	case gs.ResolvedSubqueryExprEnums_SubqueryTypeExists:
		subquery.Kind = ir.ExistsSubquery
	case gs.ResolvedSubqueryExprEnums_SubqueryTypeIn:
		subquery.Kind, subquery.In = ir.InSubquery, c.expr(must(node.InExpr()))
		if c.collation {
			subquery.Collation = collationName(must(node.InCollation()))
		}
	default:
		c.refuse(node, "LIKE ANY and LIKE ALL do not support a subquery")
	}
	subquery.Correlated = each(must(node.ParameterList()), c.referenced)
	subquery.Query = c.subqueryScan(node, subquery)
	c.subqueries = append(c.subqueries, subquery)
	return subquery
}

// call converts what scalar, aggregate and window calls share.
func (c *converter) call(node *gs.ResolvedFunctionCallBase, t *value.Type) ir.Call {
	call := ir.Call{Typed: ir.Typed{Type: t}, Args: each(must(node.ArgumentList()), c.expr)}
	if call.Args == nil {
		call.Args = each(must(node.GenericArgumentList()), func(argument *gs.ResolvedFunctionArgument) ir.Expr {
			if must(argument.Expr()) == nil {
				c.refuse(node, "Lambdas are not supported")
			}
			return c.expr(must(argument.Expr()))
		})
	}
	function := must(node.Function())
	if declared := c.routineAt[workaround.Address(function)]; declared != nil {
		call.Function = c.callee(node, declared, each(call.Args, ir.Expr.ResultType), nil)
		if call.Function != nil && !call.Function.Result.SameShape(t) {
			c.unsupported(node, "a call of "+declared.routine.Name+" whose type depends on a literal argument")
		}
		return call
	}
	call.Name = builtins().nameOf(function)
	call.Safe = must(node.ErrorMode()) == gs.ResolvedFunctionCallBaseEnums_ErrorModeSafeErrorMode
	if collations := c.collations(node); collations != nil {
		call.Collation = collations[0]
	}
	return call
}

func (c *converter) scalarCall(node *gs.ResolvedFunctionCall, typed ir.Typed) ir.Expr {
	call := c.call(node.ResolvedFunctionCallBase, typed.Type)
	if call.Name == "if" || strings.HasPrefix(call.Name, "$case_") {
		call.Mark = c.wordMark(node)
	}
	if strings.HasSuffix(call.Name, "_distinct_from") && isComposite(call.Args[0].ResultType()) && c.span(node).End > 0 {
		c.refuse(node, "IS DISTINCT FROM is not defined for arguments of type %s", call.Args[0].ResultType())
	}
	if call.Name == "$not" && c.inRecursiveTerm && isSubquery(call.Args[0], ir.InSubquery) {
		c.refuse(node, "NOT IN with a subquery is not allowed in the recursive term of WITH RECURSIVE")
	}
	if call.Name == "typeof" {
		argument := must(must(node.ArgumentList())[0].Type())
		name := argument.(interface {
			TypeName(gs.ProductMode) (string, error)
		})
		return literal(value.NewString(must(name.TypeName(gs.ProductModeProductExternal))), value.StringType)
	}
	if call.Name == "search" && call.Safe {
		c.refuse(node, "SAFE with function search is not supported.")
	}
	if (call.Name == "contains_substr" || call.Name == "search") && readsRow(call.Args[1]) {
		c.refuse(node, "Argument 2 to %s must be a constant expression", strings.ToUpper(call.Name))
	}
	return &call
}

// readsRow reports whether an expression is, or computes from, a column or a subquery.
func readsRow(expr ir.Expr) bool {
	switch e := expr.(type) {
	case *ir.ColumnRef, *ir.Subquery:
		return true
	case *ir.GetField:
		return readsRow(e.Struct)
	case *ir.Cast:
		return readsRow(e.Operand)
	case *ir.Call:
		return slices.ContainsFunc(e.Args, readsRow)
	}
	return false
}

func nullHandling(node *gs.ResolvedNonScalarFunctionCallBase) ir.NullHandling {
	switch must(node.NullHandlingModifier()) {
	case gs.ResolvedNonScalarFunctionCallBaseEnums_NullHandlingModifierIgnoreNulls:
		return ir.IgnoreNulls
	case gs.ResolvedNonScalarFunctionCallBaseEnums_NullHandlingModifierRespectNulls:
		return ir.RespectNulls
	}
	return ir.DefaultNulls
}

func (c *converter) aggregate(computed gs.ResolvedComputedColumnBaseNode) ir.AggregateCall {
	return c.aggregateCall(must(computed.Expr()).(*gs.ResolvedAggregateFunctionCall), c.column(must(computed.Column())))
}

func (c *converter) aggregateCall(node *gs.ResolvedAggregateFunctionCall, column ir.Column) ir.AggregateCall {
	call := ir.AggregateCall{
		Column:   column,
		GroupBy:  each(must(node.GroupByList()), c.computed),
		Call:     c.call(node.ResolvedFunctionCallBase, column.Type),
		Distinct: must(node.Distinct()),
		Nulls:    nullHandling(node.ResolvedNonScalarFunctionCallBase),
		OrderBy:  each(must(node.OrderByItemList()), c.sortKey),
		Limit:    c.limitExpr(must(node.Limit())),
	}
	call.Site = c.callSite(call.Call, node)
	if call.GroupBy != nil {
		call.Inner = each(must(node.GroupByAggregateList()), c.aggregate)
		for _, key := range must(node.GroupByList()) {
			if c.columnCollation(must(key.Column())).HasCollation() {
				c.refuse(node, "A multi-level aggregate cannot group by a key with a collation")
			}
		}
		if must(node.HavingExpr()) != nil {
			c.unsupported(node, "HAVING in a multi-level aggregate")
		}
	}
	if having := must(node.HavingModifier()); having != nil {
		call.Having = c.expr(must(having.HavingExpr()))
		call.HavingMax = must(having.Kind()) == gs.ResolvedAggregateHavingModifierEnums_HavingModifierKindMax
	}
	c.checkAggregate(node, call)
	return call
}

func (c *converter) limitExpr(node gs.ResolvedExprNode) ir.Expr {
	outer := c.limit
	c.limit = true
	defer func() { c.limit = outer }()
	return c.expr(node)
}

func (c *converter) sortKey(item *gs.ResolvedOrderByItem) ir.SortKey {
	key := ir.SortKey{Column: c.referenced(must(item.ColumnRef())), Descending: must(item.IsDescending())}
	order := must(item.NullOrder())
	key.NullsFirst = order == gs.ResolvedOrderByItemEnums_NullOrderModeNullsFirst ||
		order == gs.ResolvedOrderByItemEnums_NullOrderModeOrderUnspecified && !key.Descending
	if c.collation {
		key.Collation = collationName(must(item.Collation()))
	}
	return key
}

func (c *converter) window(partition *gs.ResolvedWindowPartitioning, order *gs.ResolvedWindowOrdering) (window ir.Window) {
	if partition != nil {
		window.PartitionBy, window.Collations = each(must(partition.PartitionByList()), c.referenced), c.collations(partition)
		c.checkPartitioning(partition, window.PartitionBy)
	}
	if order != nil {
		window.OrderBy = each(must(order.OrderByItemList()), c.sortKey)
	}
	return window
}

func (c *converter) windowGroup(group *gs.ResolvedAnalyticFunctionGroup) ir.Window {
	window := c.window(must(group.PartitionBy()), must(group.OrderBy()))
	for _, computed := range must(group.AnalyticFunctionList()) {
		window.Calls = append(window.Calls, c.windowCall(computed, window.OrderBy))
	}
	return window
}

func (c *converter) windowCall(computed gs.ResolvedComputedColumnBaseNode, order []ir.SortKey) ir.WindowCall {
	node := must(computed.Expr()).(*gs.ResolvedAnalyticFunctionCall)
	column := c.column(must(computed.Column()))
	call := ir.WindowCall{
		Column:   column,
		Call:     c.call(node.ResolvedFunctionCallBase, column.Type),
		Distinct: must(node.Distinct()),
		Nulls:    nullHandling(node.ResolvedNonScalarFunctionCallBase),
	}
	call.Site = c.callSite(call.Call, node)
	if frame := must(node.WindowFrame()); frame != nil {
		call.Frame = &ir.Frame{
			Range: must(frame.FrameUnit()) == gs.ResolvedWindowFrameEnums_FrameUnitRange,
			Start: c.frameBound(must(frame.StartExpr())),
			End:   c.frameBound(must(frame.EndExpr())),
		}
	}
	c.checkWindowCall(node, call, order)
	return call
}

func (c *converter) frameBound(node *gs.ResolvedWindowFrameExpr) ir.FrameBound {
	switch must(node.BoundaryType()) {
	case gs.ResolvedWindowFrameExprEnums_BoundaryTypeUnboundedPreceding:
		return ir.FrameBound{Kind: ir.UnboundedPreceding}
	case gs.ResolvedWindowFrameExprEnums_BoundaryTypeOffsetPreceding:
		return ir.FrameBound{Kind: ir.Preceding, Offset: c.expr(must(node.Expression()))}
	case gs.ResolvedWindowFrameExprEnums_BoundaryTypeCurrentRow:
		return ir.FrameBound{Kind: ir.CurrentRow}
	case gs.ResolvedWindowFrameExprEnums_BoundaryTypeOffsetFollowing:
		return ir.FrameBound{Kind: ir.Following, Offset: c.expr(must(node.Expression()))}
	}
	return ir.FrameBound{Kind: ir.UnboundedFollowing}
}
