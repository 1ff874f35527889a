package dialect

import (
	"slices"
	"strings"

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/sql/dialect/workaround"
	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/value"
)

type scanNode interface {
	ColumnList() ([]*gs.ResolvedColumn, error)
}

// convertScan converts a scan's inputs before its expressions, which partitionFilters needs.
func (c *converter) convertScan(node gs.ResolvedScanNode) ir.Scan {
	relation := ir.Relation{Columns: c.columnList(must(node.(scanNode).ColumnList()))}
	switch node := node.(type) {
	case *gs.ResolvedSingleRowScan:
		return &ir.SingleRow{}
	case *gs.ResolvedTableScan:
		return c.tableScan(node, relation)
	case *gs.ResolvedProjectScan:
		return &ir.ProjectScan{Relation: relation, Input: c.scan(must(node.InputScan())), Exprs: each(must(node.ExprList()), c.computed)}
	case *gs.ResolvedFilterScan:
		input, condition := c.scan(must(node.InputScan())), must(node.FilterExpr())
		return &ir.FilterScan{Relation: relation, Input: input, Condition: c.condition(condition)}
	case *gs.ResolvedJoinScan:
		return c.join(node, relation)
	case *gs.ResolvedArrayScan:
		return c.unnest(node, relation)
	case *gs.ResolvedAggregateScan:
		return c.aggregateScan(node, relation)
	case *gs.ResolvedAnalyticScan:
		before := len(c.filters.open)
		input := c.scan(must(node.InputScan()))
		windows := each(must(node.FunctionGroupList()), c.windowGroup)
		c.filters.passWindows(windows, before)
		return &ir.WindowScan{Relation: relation, Input: input, Windows: windows}
	case *gs.ResolvedOrderByScan:
		return c.sortScan(node, relation)
	case *gs.ResolvedLimitOffsetScan:
		return c.limitScan(node, relation)
	case *gs.ResolvedSampleScan:
		return c.sample(node, relation)
	case *gs.ResolvedSetOperationScan:
		return c.setOperation(node, relation)
	case *gs.ResolvedWithScan:
		return c.with(node, relation)
	case *gs.ResolvedWithRefScan:
		cte := c.ctes[strings.ToLower(must(node.WithQueryName()))]
		c.filters.read(cte, relation.Columns)
		if c.readsTable[cte] {
			c.correlation.tables++
		}
		return &ir.CTEScan{Relation: relation, CTE: cte}
	case *gs.ResolvedRecursiveScan:
		if must(node.OpType()) != gs.ResolvedRecursiveScanEnums_RecursiveSetOperationTypeUnionAll {
			c.refuse(node, "Only UNION ALL is supported in a recursive query")
		}
		base, step := c.setInput(must(node.NonRecursiveTerm())), c.recursiveTerm(must(node.RecursiveTerm()))
		return &ir.RecursiveScan{Relation: relation, Base: base, Step: step}
	case *gs.ResolvedRecursiveRefScan:
		c.recursiveReads++
		return &ir.RecursiveRefScan{Relation: relation}
	case *gs.ResolvedTVFScan:
		return c.tableFunctionScan(node, relation)
	case *gs.ResolvedRelationArgumentScan:
		return c.argumentScan(node, relation)
	case *gs.ResolvedPivotScan:
		return c.pivot(node, relation)
	case *gs.ResolvedMatchRecognizeScan:
		return c.matchScan(node, relation)
	}
	c.unknown(node)
	return &ir.SingleRow{Relation: relation}
}

// condition converts a filter, which may be the one that a partitioned table requires.
func (c *converter) condition(node gs.ResolvedExprNode) ir.Expr {
	condition := c.expr(node)
	c.filters.apply(condition)
	if c.describing || c.holes != nil { // and so may become a template
		c.noteComparands(node, condition)
	}
	return c.markCondition(node, condition)
}

func (c *converter) tableScan(node *gs.ResolvedTableScan, relation ir.Relation) *ir.TableScan {
	scan := &ir.TableScan{
		Relation: relation,
		Table:    c.tableAt[workaround.Address(must(node.Table()))],
		Indexes:  each(must(node.ColumnIndexList()), toInt),
		AsOf:     c.expr(must(node.ForSystemTimeExpr())),
	}
	if c.isStored(scan.Table) {
		c.correlation.tables++
	}
	c.scanned, c.scans = append(c.scanned, scan.Table), append(c.scans, scan)
	if scan.Table.Partitioning.RequireFilter {
		c.filters.require(scan, c.span(node).Start)
	}
	return scan
}

// argumentScan restores the columns that the analyzer pruned, since they are read by position.
func (c *converter) argumentScan(node *gs.ResolvedRelationArgumentScan, relation ir.Relation) ir.Scan {
	scan := &ir.ArgumentScan{Index: c.parameterIndex(must(node.Name()))}
	if must(node.IsValueTable()) {
		c.unsupported(node, "a table argument without column names")
		return &ir.SingleRow{Relation: relation}
	}
	for _, field := range c.arguments[scan.Index].Fields {
		at := slices.IndexFunc(relation.Columns, func(column ir.Column) bool { return strings.EqualFold(column.Name, field.Name) })
		if at >= 0 {
			scan.Columns = append(scan.Columns, relation.Columns[at])
		} else {
			scan.Columns = append(scan.Columns, c.newColumn(field.Name, field.Type))
		}
	}
	return scan
}

func (c *converter) join(node *gs.ResolvedJoinScan, relation ir.Relation) ir.Scan {
	join, right := &ir.JoinScan{Relation: relation}, must(node.RightScan())
	var leftIsStored, rightIsStored bool
	join.Left, leftIsStored = c.joinInput(must(node.LeftScan()))
	join.Right, rightIsStored = c.joinInput(right)
	if condition := must(node.JoinExpr()); condition != nil {
		c.inJoinCondition = true
		join.Condition = c.condition(condition)
		c.inJoinCondition = false
		c.checkJoinCondition(condition, join.Condition)
	}
	switch must(node.JoinType()) {
	case gs.ResolvedJoinScanEnums_JoinTypeLeft:
		join.Kind = ir.LeftJoin
	case gs.ResolvedJoinScanEnums_JoinTypeRight:
		join.Kind = ir.RightJoin
	case gs.ResolvedJoinScanEnums_JoinTypeFull:
		join.Kind = ir.FullJoin
		if unnest, ok := right.(*gs.ResolvedArrayScan); ok && must(unnest.InputScan()) == nil && !c.standsForTable(right) {
			c.refuse(right, "Array scan is not allowed with FULL JOIN")
		}
		if leftIsStored && rightIsStored {
			c.checkFullJoin(node, join)
		}
	}
	return join
}

// joinInput converts one side of a join, and reports whether it reads a table.
func (c *converter) joinInput(node gs.ResolvedScanNode) (ir.Scan, bool) {
	before := c.correlation.tables
	scan := c.scan(node)
	return scan, c.correlation.tables > before
}

func (c *converter) unnest(node *gs.ResolvedArrayScan, relation ir.Relation) ir.Scan {
	scan := &ir.UnnestScan{
		Relation: relation,
		Input:    c.scan(must(node.InputScan())),
		Array:    c.unnested(must(node.ArrayExpr())),
		Element:  c.column(must(node.ElementColumn())),
	}
	if holder := must(node.ArrayOffsetColumn()); holder != nil {
		scan.Offset = new(c.column(must(holder.Column())))
	}
	if scan.Input != nil {
		scan.Condition, scan.Outer = c.condition(must(node.JoinExpr())), must(node.IsOuter())
	}
	return scan
}

// unnested converts the array of an UNNEST, and gives it back the elements that liftRows took.
func (c *converter) unnested(node gs.ResolvedExprNode) ir.Expr {
	if _, ok := node.(*gs.ResolvedLiteral); !ok || len(c.lifted)+len(c.holes) == 0 {
		return c.expr(node)
	}
	start := c.span(node).Start
	if earlier, ok := c.holes[start]; ok {
		if earlier != nil { // a rewrite has copied it
			return earlier
		}
		c.holes[start] = literal(value.NewArray(nil), c.typeOf(must(node.Type())))
		return c.holes[start]
	}
	elements, ok := c.lifted[start]
	if !ok {
		return c.expr(node)
	}
	delete(c.lifted, start)
	t := c.typeOf(must(node.Type()))
	array, ok := readRows(elements, t, c.zone())
	if !ok {
		fail(start, errNotLiftable)
	}
	return literal(array, t)
}

func (c *converter) aggregateScan(node *gs.ResolvedAggregateScan, relation ir.Relation) ir.Scan {
	before := c.correlation.reads
	input := c.scan(must(node.InputScan()))
	isCorrelated := c.correlation.bothSince(before)
	scan := &ir.AggregateScan{
		Relation:   relation,
		Input:      input,
		GroupBy:    each(must(node.GroupByList()), c.computed),
		Collations: c.collations(node),
		Aggregates: each(must(node.AggregateList()), c.aggregate),
	}
	if isCorrelated && c.correlation.subquery.Kind == ir.ScalarSubquery && slices.ContainsFunc(scan.Aggregates, keepsOrder) {
		c.refuse(node, notDecorrelated)
	}
	key := func(reference *gs.ResolvedColumnRef) int {
		id := c.referenced(reference).ID
		return slices.IndexFunc(scan.GroupBy, func(key ir.Computed) bool { return key.Column.ID == id })
	}
	for _, set := range must(node.GroupingSetList()) {
		scan.GroupingSets = append(scan.GroupingSets, c.groupingSets(set, key)...)
	}
	for _, call := range must(node.GroupingCallList()) {
		grouping := ir.Grouping{Column: c.column(must(call.OutputColumn())), Key: key(must(call.GroupByColumn()))}
		scan.Groupings = append(scan.Groupings, grouping)
	}
	return scan
}

// groupingSets expands a ROLLUP or CUBE, from the most keys to the fewest.
func (c *converter) groupingSets(node gs.ResolvedGroupingSetBaseNode, key func(*gs.ResolvedColumnRef) int) (sets [][]int) {
	keys := func(item *gs.ResolvedGroupingSetMultiColumn) []int { return each(must(item.ColumnList()), key) }
	add := func(items ...[]int) {
		set := append([]int{}, slices.Concat(items...)...)
		slices.Sort(set)
		sets = append(sets, slices.Compact(set))
	}
	switch node := node.(type) {
	case *gs.ResolvedGroupingSet:
		add(each(must(node.GroupByColumnList()), key))
	case *gs.ResolvedRollup:
		items := each(must(node.RollupColumnList()), keys)
		for size := len(items); size >= 0; size-- {
			add(items[:size]...)
		}
	case *gs.ResolvedCube:
		items := each(must(node.CubeColumnList()), keys)
		if len(items) > maxCubeItems {
			c.refuse(node, "CUBE can have at most %d elements", maxCubeItems)
		}
		for dropped := range 1 << len(items) {
			var kept [][]int
			for i, item := range items {
				if dropped>>(len(items)-1-i)&1 == 0 {
					kept = append(kept, item)
				}
			}
			add(kept...)
		}
	default:
		c.unknown(node)
	}
	return sets
}

const maxCubeItems = 12

func (c *converter) sample(node *gs.ResolvedSampleScan, relation ir.Relation) ir.Scan {
	if !strings.EqualFold(must(node.Method()), "system") || must(node.Unit()) != gs.ResolvedSampleScanEnums_SampleUnitPercent ||
		must(node.RepeatableArgument()) != nil || must(node.WeightColumn()) != nil {
		c.refuse(node, "Only TABLESAMPLE SYSTEM (n PERCENT) is supported")
	}
	sample := &ir.SampleScan{Relation: relation, Input: c.scan(must(node.InputScan())), Percent: c.expr(must(node.Size()))}
	c.checkSample(node, sample)
	return sample
}

func (c *converter) setInput(item *gs.ResolvedSetOperationItem) ir.Query {
	return ir.Query{Scan: c.scan(must(item.Scan())), Columns: c.columnList(must(item.OutputColumnList()))}
}

func (c *converter) setOperation(node *gs.ResolvedSetOperationScan, relation ir.Relation) ir.Scan {
	before := c.recursiveReads
	scan := &ir.SetScan{Relation: relation, Inputs: each(must(node.InputItemList()), c.setInput)}
	if c.recursiveReads > before {
		c.refuse(node, "A subquery with a recursive reference cannot be a set operation")
	}
	for _, input := range scan.Inputs {
		c.filters.rename(input.Columns, relation.Columns)
	}
	switch must(node.OpType()) {
	case gs.ResolvedSetOperationScanEnums_SetOperationTypeUnionAll:
		return scan
	case gs.ResolvedSetOperationScanEnums_SetOperationTypeUnionDistinct:
		scan.Operator = ir.UnionDistinct
	case gs.ResolvedSetOperationScanEnums_SetOperationTypeIntersectDistinct:
		scan.Operator = ir.IntersectDistinct
	case gs.ResolvedSetOperationScanEnums_SetOperationTypeExceptDistinct:
		scan.Operator = ir.ExceptDistinct
	case gs.ResolvedSetOperationScanEnums_SetOperationTypeIntersectAll:
		c.refuse(node, "INTERSECT ALL is not supported")
	default:
		c.refuse(node, "EXCEPT ALL is not supported")
	}
	c.checkDistinctSet(node, scan)
	if c.collation {
		scan.Collations = each(must(node.ColumnList()), func(column *gs.ResolvedColumn) string {
			return declaredCollation(c.columnCollation(column))
		})
	}
	return scan
}

func (c *converter) with(node *gs.ResolvedWithScan, relation ir.Relation) ir.Scan {
	recursive := must(node.Recursive())
	if recursive && workaround.Address(node) != c.top {
		c.refuse(node, "WITH RECURSIVE is only allowed at the top level of the "+
			"SELECT, CREATE TABLE AS SELECT, CREATE VIEW, INSERT, EXPORT DATA statements.")
	}
	if c.inRecursive && c.span(node).End > 0 {
		c.refuse(node, "WITH is not allowed inside WITH RECURSIVE")
	}
	outer := c.inRecursive
	c.inRecursive = outer || recursive
	if c.ctes == nil {
		c.ctes, c.readsTable = map[string]*ir.CTE{}, map[*ir.CTE]bool{}
	}
	scan := &ir.WithScan{Relation: relation}
	for _, entry := range must(node.WithEntryList()) {
		// The analyzer makes the names unique within a statement.
		cte := &ir.CTE{Name: must(entry.WithQueryName())}
		c.ctes[strings.ToLower(cte.Name)] = cte
		before, tables := len(c.filters.open), c.correlation.tables
		subquery := must(entry.WithSubquery())
		cte.Query = ir.Query{Scan: c.scan(subquery), Columns: c.columnList(must(subquery.(scanNode).ColumnList()))}
		c.filters.postpone(cte, before)
		c.readsTable[cte] = c.correlation.tables > tables
		scan.CTEs = append(scan.CTEs, cte)
	}
	c.inRecursive = outer
	scan.Body = c.scan(must(node.Query()))
	return scan
}
