package dialect

import (
	"github.com/bqproof/bqproof/internal/ir"
	"github.com/bqproof/bqproof/internal/sqlerr"
	"github.com/bqproof/bqproof/internal/value"
)

var errNoAnalyzer = &sqlerr.Located{Err: sqlerr.Unsupportedf("analysis")}

// Analyze resolves one SQL statement.
func Analyze(sql string, scope Scope) (ir.Statement, error) { return nil, errNoAnalyzer }

// AnalyzeExpression resolves an expression, coerced to target as by assignment unless target is nil.
func AnalyzeExpression(sql string, scope Scope, target *value.Type) (ir.Expr, error) {
	return nil, errNoAnalyzer
}

// Describe makes Analyze's checks, and also accepts valid SQL that ir cannot hold.
func Describe(sql string, scope Scope) (*Description, error) { return nil, errNoAnalyzer }

// DescribeExpression is Describe for an expression, whose type is the one column.
func DescribeExpression(sql string, scope Scope, target *value.Type) (*Description, error) {
	return nil, errNoAnalyzer
}

// ParseColumn reads a column's declaration, such as "STRING(10) DEFAULT 'x' NOT NULL".
func ParseColumn(name, declaration string) (ir.TableColumn, error) {
	return ir.TableColumn{}, errNoAnalyzer
}

// Declaration spells a column's type and constraints, without its name and DEFAULT.
func Declaration(column ir.TableColumn) string { return column.Type.String() }
