package checks

import (
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/sql/scope"
	"github.com/bqproof/bqproof/internal/sql/syntax"
)

type condition struct {
	test *suite.Condition
	counted
	Condition string
}

// sampled returns the paths that are surely into the table's columns. Without a schema it looks into no inner scope.
func (r *condition) sampled(b *builder) (paths []string) {
	_, expression := b.w.Parser.Expression(r.test.SQL)
	for _, node := range scope.Values(expression) {
		switch path := node.Path(); {
		case !b.table.certain && node.Enclosing(syntax.Query, syntax.WithExpression) != nil:
		case path[0] != row:
			paths = append(paths, strings.Join(path, "."))
		case len(path) > 1:
			paths = append(paths, strings.Join(path[1:], "."))
		}
	}
	return paths
}

func (r *condition) resolve(b *builder) { r.Condition = b.expression(r.test.SQL) }
