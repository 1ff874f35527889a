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

// statement gives nil only to a description.
func (c *converter) statement(node gs.ResolvedNode) ir.Statement {
	statement := c.convertStatement(node)
	c.checkReads()
	switch statement := statement.(type) {
	case *ir.CreateTable:
		c.check(node, statement.Table.Check())
	case *ir.AlterTable:
		c.check(node, statement.After.Check())
	}
	return statement
}

func (c *converter) outermostExpr(node gs.ResolvedExprNode) ir.Expr {
	expr := c.expr(node)
	c.checkReads()
	return expr
}

// checkReads checks what only all of a statement or expression can tell of the tables that it reads.
func (c *converter) checkReads() {
	if !c.stored && !c.scope.View {
		c.filters.check()
	}
	c.checkSampledOnce()
}

func (c *converter) convertStatement(node gs.ResolvedNode) ir.Statement {
	switch node := node.(type) {
	case *gs.ResolvedQueryStmt:
		return c.queryStatement(node)
	case *gs.ResolvedInsertStmt:
		return c.insert(node)
	case *gs.ResolvedUpdateStmt:
		c.checkDML(node)
		return &ir.Update{
			Target: c.dmlTarget(must(node.TableScan())),
			From:   c.scan(must(node.FromScan())),
			Where:  c.condition(must(node.WhereExpr())),
			Set:    each(must(node.UpdateItemList()), c.assignment),
		}
	case *gs.ResolvedDeleteStmt:
		c.checkDML(node)
		return &ir.Delete{Target: c.dmlTarget(must(node.TableScan())), Where: c.condition(must(node.WhereExpr()))}
	case *gs.ResolvedTruncateStmt:
		if must(node.WhereExpr()) != nil {
			c.refuse(node, "TRUNCATE TABLE does not support WHERE")
		}
		return &ir.Truncate{Table: c.writtenTable(must(node.TableScan()))}
	case *gs.ResolvedMergeStmt:
		return c.merge(node)
	case *gs.ResolvedAssertStmt:
		return &ir.Assert{Condition: c.expr(must(node.Expression())), Description: must(node.Description())}
	case *gs.ResolvedBeginStmt:
		hasMode := must(node.ReadWriteMode()) != gs.ResolvedBeginStmtEnums_ReadWriteModeModeUnspecified
		if hasMode || len(must(node.IsolationLevelList())) > 0 {
			c.refuse(node, "A transaction takes no READ ONLY, READ WRITE or ISOLATION LEVEL")
		}
		return &ir.Transaction{Action: ir.Begin}
	case *gs.ResolvedCommitStmt:
		return &ir.Transaction{Action: ir.Commit}
	case *gs.ResolvedRollbackStmt:
		return &ir.Transaction{Action: ir.Rollback}
	}
	return c.definition(node)
}

func (c *converter) queryStatement(node *gs.ResolvedQueryStmt) ir.Statement {
	scan := must(node.Query())
	c.description.ValueTable = must(node.IsValueTable())
	if c.role == relation {
		c.nested = workaround.Address(scan)
	} else {
		c.top = workaround.Address(scan)
	}
	query := c.result(scan, must(node.OutputColumnList()), c.description.ValueTable)
	c.check(node, catalog.CheckFields(query.Fields()))
	if c.description.ValueTable && c.typeOf(must(must(must(node.OutputColumnList())[0].Column()).Type())).Kind == value.Struct &&
		slices.ContainsFunc(query.Columns, func(column ir.Column) bool { return column.Name == "" }) {
		c.check(node, catalog.InvalidFieldError(""))
	}
	return &ir.QueryStatement{Query: query, Ordered: must(scan.IsOrdered())}
}

// result converts a query whose columns are shown or stored.
func (c *converter) result(scan gs.ResolvedScanNode, outputs []*gs.ResolvedOutputColumn, valueTable bool) ir.Query {
	query := ir.Query{Scan: c.scan(scan), Columns: each(outputs, func(output *gs.ResolvedOutputColumn) ir.Column {
		column := c.column(must(output.Column()))
		column.Name = must(output.Name())
		if strings.HasPrefix(column.Name, "$") {
			column.Name = ""
		}
		return column
	})}
	if valueTable && query.Columns[0].Type.Kind == value.Struct {
		return c.spread(query)
	}
	return query
}

// spread turns a query's one STRUCT column into a column for each field.
func (c *converter) spread(query ir.Query) ir.Query {
	row := query.Columns[0]
	project := &ir.ProjectScan{Input: query.Scan}
	for i, field := range row.Type.Fields {
		column := c.newColumn(field.Name, field.Type)
		project.Columns = append(project.Columns, column)
		get := &ir.GetField{Typed: ir.Typed{Type: field.Type}, Struct: reference(row), Index: i}
		project.Exprs = append(project.Exprs, ir.Computed{Column: column, Expr: get})
	}
	return ir.Query{Scan: project, Columns: slices.Clone(project.Columns)}
}

type dmlNode interface {
	gs.ResolvedNode
	AssertRowsModified() (*gs.ResolvedAssertRowsModified, error)
}

func (c *converter) checkDML(node dmlNode) {
	if must(node.AssertRowsModified()) != nil {
		c.refuse(node, "ASSERT_ROWS_MODIFIED is not supported")
	}
}

func (c *converter) scannedTable(scan *gs.ResolvedTableScan) *catalog.Table {
	return c.tableAt[workaround.Address(must(scan.Table()))]
}

// writtenTable returns the target of a DML statement, and notes where its columns are.
func (c *converter) writtenTable(node *gs.ResolvedTableScan) *catalog.Table {
	table := c.scannedTable(node)
	c.check(node, catalog.CheckWritable(table))
	c.written = map[int]int{}
	indexes := must(node.ColumnIndexList())
	for i, column := range c.columnList(must(node.ColumnList())) {
		c.written[column.ID] = int(indexes[i])
	}
	return table
}

// dmlTarget returns a scan of every column of the table, in order.
func (c *converter) dmlTarget(node *gs.ResolvedTableScan) *ir.TableScan {
	scan := &ir.TableScan{Table: c.writtenTable(node)}
	for i, column := range scan.Table.Columns {
		scan.Columns, scan.Indexes = append(scan.Columns, c.newColumn(column.Name, column.Type)), append(scan.Indexes, i)
	}
	for id, index := range c.written {
		scan.Columns[index].ID = id
	}
	if scan.Table.Partitioning.RequireFilter {
		c.filters.require(scan, c.span(node).Start)
	}
	return scan
}

func (c *converter) writtenIndex(column *gs.ResolvedColumn) int {
	return c.written[c.column(column).ID]
}

func (c *converter) insert(node *gs.ResolvedInsertStmt) ir.Statement {
	c.checkDML(node)
	if must(node.InsertMode()) != gs.ResolvedInsertStmtEnums_InsertModeOrError {
		c.refuse(node, "INSERT %s is not supported", must(node.GetInsertModeString()))
	}
	insert := &ir.Insert{
		Table:   c.writtenTable(must(node.TableScan())),
		Indexes: each(must(node.InsertColumnList()), c.writtenIndex),
		Rows:    each(must(node.RowList()), c.insertRow),
	}
	c.checkColumnLists(insert.Table)
	if scan := must(node.Query()); scan != nil {
		c.top = workaround.Address(scan)
		// The analyzer may have added a projection, for coercion.
		if project, ok := scan.(*gs.ResolvedProjectScan); ok && c.span(project).End == 0 {
			c.top = workaround.Address(must(project.InputScan()))
		}
		insert.Query = &ir.Query{Scan: c.scan(scan), Columns: c.columnList(must(node.QueryOutputColumnList()))}
	}
	return insert
}

func (c *converter) insertRow(row *gs.ResolvedInsertRow) []ir.Expr {
	return each(must(row.ValueList()), func(item *gs.ResolvedDMLValue) ir.Expr { return c.expr(must(item.Value())) })
}

func (c *converter) assignment(item *gs.ResolvedUpdateItem) ir.Assignment {
	set := must(item.SetValue())
	if set == nil {
		c.refuse(item, "Nested DML is not supported")
	}
	return ir.Assignment{Path: c.path(item, c.expr(must(item.Target()))), Value: c.expr(must(set.Value()))}
}

func (c *converter) path(item *gs.ResolvedUpdateItem, target ir.Expr) []int {
	switch target := target.(type) {
	case *ir.ColumnRef:
		return []int{c.written[target.ID]}
	case *ir.GetField:
		return append(c.path(item, target.Struct), target.Index)
	}
	c.refuse(item, "UPDATE ... SET does not support this target")
	return nil
}

func (c *converter) merge(node *gs.ResolvedMergeStmt) ir.Statement {
	merge := &ir.Merge{
		Target:    c.dmlTarget(must(node.TableScan())),
		Source:    c.scan(must(node.FromScan())),
		Condition: c.condition(must(node.MergeExpr())),
		Clauses:   each(must(node.WhenClauseList()), c.mergeClause),
	}
	c.checkColumnLists(merge.Target.Table)
	return merge
}

// checkColumnLists refuses an INSERT, also in a MERGE, that names no columns of a table that is partitioned by ingestion time.
func (c *converter) checkColumnLists(table *catalog.Table) {
	if !table.Partitioning.ByIngestion() {
		return
	}
	parse(c.text).Walk(func(node *syntax.Node) bool {
		inserts := node.Kind == syntax.InsertStatement || node.Kind == syntax.MergeAction && node.Child(syntax.InsertValuesRow) != nil
		if inserts && node.Child(syntax.ColumnList) == nil {
			refuse(node.Start, "Omitting INSERT target column list is unsupported for ingestion-time partitioned table %s", table.Name)
		}
		return true
	})
}

func (c *converter) mergeClause(node *gs.ResolvedMergeWhen) ir.MergeClause {
	c.inMergeClause = true
	defer func() { c.inMergeClause = false }()
	clause := ir.MergeClause{Condition: c.condition(must(node.MatchExpr()))}
	switch must(node.MatchType()) {
	case gs.ResolvedMergeWhenEnums_MatchTypeNotMatchedByTarget:
		clause.Match = ir.NotMatchedByTarget
	case gs.ResolvedMergeWhenEnums_MatchTypeNotMatchedBySource:
		clause.Match = ir.NotMatchedBySource
	}
	switch must(node.ActionType()) {
	case gs.ResolvedMergeWhenEnums_ActionTypeInsert:
		values := c.insertRow(must(node.InsertRow()))
		for i, column := range must(node.InsertColumnList()) {
			clause.Set = append(clause.Set, ir.Assignment{Path: []int{c.writtenIndex(column)}, Value: values[i]})
		}
	case gs.ResolvedMergeWhenEnums_ActionTypeUpdate:
		clause.Action, clause.Set = ir.MergeUpdate, each(must(node.UpdateItemList()), c.assignment)
	default:
		clause.Action = ir.MergeDelete
	}
	return clause
}
