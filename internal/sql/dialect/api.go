package dialect

import (
	"slices"

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/syntax"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// Start does now the loading that the first analysis would otherwise do.
func Start() { _, _ = AnalyzeExpression("ABS(1)", Scope{}, nil) }

// Analyze resolves one SQL statement.
func Analyze(sql string, scope Scope) (ir.Statement, error) {
	statement, err := analyze(&analysis{text: sql, scope: scope}, func(a *analysis) ir.Statement {
		if statement, ok := a.shortcut().(ir.Statement); ok {
			return statement
		}
		return a.wholeStatement()
	})
	if err != nil {
		return nil, blameLacking(sql, err)
	}
	return statement, nil
}

// AnalyzeExpression resolves an expression, coerced to target as by assignment unless target is nil.
func AnalyzeExpression(sql string, scope Scope, target *value.Type) (ir.Expr, error) {
	if v, ok := readConstant(sql, target); ok {
		return literal(v, target), nil
	}
	return analyze(&analysis{text: sql, scope: scope, target: target, isExpression: true}, func(a *analysis) ir.Expr {
		if expr, ok := a.shortcut().(ir.Expr); ok {
			return expr
		}
		return a.wholeExpression()
	})
}

// Describe makes Analyze's checks, and also accepts valid SQL that ir cannot hold.
func Describe(sql string, scope Scope) (*Description, error) {
	return analyze(&analysis{text: sql, scope: scope, describing: true}, func(a *analysis) *Description {
		if description := a.describedAlike(); description != nil {
			return description
		}
		switch statement := a.wholeStatement().(type) {
		case *ir.QueryStatement:
			a.description.Columns, a.description.Ordered = statement.Query.Fields(), statement.Ordered
			a.offer(statement)
		case *ir.Insert, *ir.Update, *ir.Delete, *ir.Merge:
			a.offer(statement)
		case *ir.CreateTable:
			a.description.Table = statement.Table
		case *ir.AlterTable:
			a.description.Table = statement.After
		case *ir.CreateRoutine:
			a.description.Routine = statement.Routine
		}
		return a.describe()
	})
}

// DescribeExpression is Describe for an expression, whose type is the one column.
func DescribeExpression(sql string, scope Scope, target *value.Type) (*Description, error) {
	a := &analysis{text: sql, scope: scope, target: target, isExpression: true, describing: true}
	return analyze(a, func(a *analysis) *Description {
		expr := a.wholeExpression()
		a.description.Columns = []value.Field{{Type: expr.ResultType()}}
		a.offer(expr)
		return a.describe()
	})
}

func analyze[T any](a *analysis, work func(*analysis) T) (T, error) {
	return exclusively(func() T {
		defer plainOptions.trim()
		a.request = &request{workspace: currentWorkspace(a.describing), checked: map[*instance]bool{}}
		return work(a)
	})
}

// describe puts the description in the text's order. A rewrite may have copied a reference.
func (a *analysis) describe() *Description {
	d := a.description
	slices.SortFunc(d.Variables, func(x, y syntax.Span) int { return x.Start - y.Start })
	slices.SortFunc(d.TableCalls, func(x, y TableCall) int { return x.Start - y.Start })
	d.Variables = slices.Compact(d.Variables)
	d.TableCalls = slices.CompactFunc(d.TableCalls, func(x, y TableCall) bool { return x.Start == y.Start })
	return &d
}

func (a *analysis) whole() any {
	if a.isExpression {
		return a.wholeExpression()
	}
	return a.wholeStatement()
}

func (a *analysis) wholeStatement() ir.Statement {
	a.survey()
	if statement := a.prepareDDL(); statement != nil {
		return statement
	}
	statement := resolve(a, gs.AnalyzeStatement, func(c *converter, node gs.ResolvedNode) ir.Statement { return c.statement(node) })
	if body := a.defined; body != nil && !a.skimped { // which its calls need not analyze again
		a.routineEntry(body.function.Routine).instances[a.instanceKey(body.function.Arguments)] = body
	}
	return statement
}

func (a *analysis) wholeExpression() ir.Expr {
	a.survey()
	if a.target == nil {
		return resolve(a, gs.AnalyzeExpression, func(c *converter, node gs.ResolvedNode) ir.Expr {
			return c.outermostExpr(node.(gs.ResolvedExprNode))
		})
	}
	a.prefix = "SET @@" + assignmentTarget + " = "
	return resolve(a, gs.AnalyzeStatement, func(c *converter, node gs.ResolvedNode) ir.Expr {
		return c.outermostExpr(must(node.(*gs.ResolvedAssignmentStmt).Expr()))
	})
}
