package checks

import (
	"strings"

	"github.com/bqproof/bqproof/generator/internal/source"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/sql/catalog"
)

type notNull struct {
	test *suite.NotNull
	counted
	Column string
}

func (r *notNull) sampled(*builder) []string { return []string{r.test.Column.Value} }

func (r *notNull) needsOwnScan(_ *source.Parser, check *suite.Check) bool {
	return seeksTimeless(check, r.test)
}

// seeksTimeless reports whether a test is for NULL in the column by which a check is narrowed. No recent time holds such a row.
func seeksTimeless(check *suite.Check, test suite.RuleTest) bool {
	rule, ok := test.(*suite.NotNull)
	return ok && check.Partition != nil && strings.EqualFold(rule.Column.Value, check.Partition.Value) &&
		catalog.PseudoType(rule.Column.Value) == nil
}

func (r *notNull) resolve(b *builder) {
	r.Column, _ = b.column(b.table, r.test.Column, &r.Arrays, false)
}
