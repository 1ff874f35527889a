package bind

import (
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/suggest"
	"github.com/bqproof/bqproof/internal/sql/cell"
	"github.com/bqproof/bqproof/internal/sql/dialect"
	"github.com/bqproof/bqproof/internal/sql/syntax"
)

// shortestSlip is the length below which names are too often alike, as lat and lon are.
const shortestSlip = 4

// checkSlips refuses a misspelt key in rows without a schema, which would leave a NULL in the column that was meant.
// Such a key is nearly one that the case's SQL names, is not named itself, and never stands beside the other.
func (c *Case) checkSlips(t *Table, rows []*suite.Node) {
	if c.Suite.Lenient {
		return
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row *suite.Node) bool { return len(row.Fields) == 0 })
	keys := slices.DeleteFunc(cell.Gather(rows), func(key cell.Key) bool { return len(key.Name) < shortestSlip })
	for _, slip := range keys {
		for _, meant := range keys {
			isBeside := func(row *suite.Node) bool { return row.Get(slip.Name) != nil && row.Get(meant.Name) != nil }
			if len(slip.Values)+len(meant.Values) <= len(rows) && isSlip(slip.Name, meant.Name) && !slices.ContainsFunc(rows, isBeside) &&
				c.mentions(meant.Name) && !c.mentions(slip.Name) {
				c.Problems.Addf(slip.Pos, "%q is nearly %q, which the SQL names; if both are columns, give table %s a schema",
					slip.Name, meant.Name, t.Name)
			}
		}
	}
}

func isSlip(a, b string) bool {
	const digits = "0123456789"
	return max(len(a)-len(b), len(b)-len(a)) <= 1 && !strings.ContainsAny(a+b, digits) && suggest.IsSlip(a, b)
}

// mentions reports whether the SQL of the case or of its suite holds a word.
func (c *Case) mentions(word string) bool {
	texts := slices.Concat(c.Suite.Sources, c.Case.Define, suite.SQLOf(c.Suite.Models))
	for _, step := range c.Case.Steps {
		texts = append(texts, step.SQL)
	}
	return slices.ContainsFunc(texts, func(sql *suite.SQL) bool {
		return sql != nil && slices.ContainsFunc(dialect.Tokens(sql.Text), func(token syntax.Span) bool {
			return strings.EqualFold(strings.Trim(token.In(sql.Text), "`"), word)
		})
	})
}
