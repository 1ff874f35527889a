package order

import (
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/judge/edit"
	"github.com/bqproof/bqproof/internal/sql/dialect"
	"github.com/bqproof/bqproof/internal/sql/probe"
	"github.com/bqproof/bqproof/internal/sql/syntax"
)

// construct is a piece of a user's SQL to which the order of rows can matter. Either field may be unknown.
type construct struct {
	name string // as in probe.Site
	pos  suite.Pos
}

// siteOf returns the name of the construct that a node is, or "", and the offset for its mark.
func siteOf(n *syntax.Node) (name string, mark int) {
	switch {
	case n.Kind == syntax.LimitOffset && n.Parent.Kind != syntax.FunctionCall:
		return "LIMIT", n.First().Last().Start
	case n.Kind == syntax.OrderBy && n.Parent.Is(syntax.Query, syntax.PipeOrderBy, syntax.MatchRecognizeClause):
		return "ORDER BY", n.Child(syntax.OrderingExpression).Start
	case n.Kind == syntax.ForInStatement:
		return "FOR", n.Start + len("FOR")
	case n.Kind == syntax.ExpressionSubquery && n.Variant == syntax.ArraySubquery:
		return "ARRAY", n.Start + len("ARRAY")
	case n.Kind == syntax.FunctionCall:
		function := n.First().Last()
		if n.Parent.Kind == syntax.AnalyticFunctionCall || probe.SeesOrder(strings.ToLower(function.Ident)) {
			return strings.ToUpper(function.Ident), function.End
		}
	}
	return "", 0
}

// spelt matches what may be a construct in a string, which is SQL that no parser can read until it is put together.
var spelt = lazy.Regexp(`(?i)\b(?:(LIMIT|ORDER BY)\b|(ARRAY|ANY_VALUE|M(?:IN|AX)_BY|\w+_AGG)\s*\(|(\w+)\s*\([^()]*\)\s*OVER\b)`)

// occurrence is a construct at an offset of some text.
type occurrence struct {
	name   string
	offset int
}

// index holds the constructs of each text that has been asked for.
type index map[string][]occurrence

// of lists the constructs of some SQL, and those that its strings may give to dynamic SQL.
func (x index) of(text string) []occurrence {
	found, parsed := x[text]
	if parsed {
		return found
	}
	root, _ := dialect.Parse(text)
	for _, statement := range root.Statements() {
		statement.Walk(func(n *syntax.Node) bool {
			if name, _ := siteOf(n); name != "" {
				found = append(found, occurrence{name, n.Start})
			}
			if n.Kind != syntax.StringLiteral {
				return true
			}
			for _, match := range spelt().FindAllStringSubmatchIndex(n.In(text), -1) {
				name := spelt().ExpandString(nil, "$1$2$3", n.In(text), match)
				found = append(found, occurrence{strings.ToUpper(string(name)), n.Start + match[0]})
			}
			return false
		})
	}
	x[text] = found
	return found
}

// named returns the constructs of one name in some SQL, each once.
func (x index) named(name string, texts []*suite.SQL) (found []construct) {
	for _, sql := range texts {
		for _, o := range x.of(sql.Text) {
			if o.name == name && !slices.Contains(found, construct{name, sql.At(o.offset)}) {
				found = append(found, construct{name, sql.At(o.offset)})
			}
		}
	}
	return found
}

// allSQL returns the SQL that a case may reach: what it runs, its sources, models and stand-ins, and the queries of its table data.
func (c suiteCase) allSQL() []*suite.SQL {
	texts, tables := slices.Concat(c.suite.Sources, c.Define, suite.SQLOf(c.suite.Models)), slices.Concat(c.suite.Tables, c.Given)
	for _, step := range c.Steps {
		texts = append(slices.Concat(texts, suite.SQLOf(step.Models)), step.SQL)
		tables = slices.Concat(tables, step.Append, step.Replace, step.ExpectTables, []suite.Table{{Data: step.Expect}})
	}
	for _, example := range c.Examples {
		tables = slices.Concat(tables, example.ExpectTables, []suite.Table{{Data: example.ExpectData}})
	}
	for _, check := range c.Checks {
		if check.SQL != nil {
			texts = append(texts, check.SQL)
		}
	}
	for _, table := range tables {
		if table.Data != nil && table.Data.SQL != nil {
			texts = append(texts, table.Data.SQL)
		}
	}
	return texts
}

// suspects returns copies of the suites with just the cases that may reach a construct, and are not known to be beyond a finding.
func suspects(suites []*suite.Suite) []*suite.Suite {
	known := index{}
	holdsOne := func(sql *suite.SQL) bool { return known.of(sql.Text) != nil }
	wanted := edit.Cases{}
	for _, s := range suites {
		for _, c := range s.Cases {
			accepted := c.Compare.OrderDependent && !c.Stepwise
			wanted[c] = c.Skip == "" && len(c.Live) == 0 && !accepted && slices.ContainsFunc(suiteCase{s, c}.allSQL(), holdsOne)
		}
	}
	return suite.Select(edit.Only(suites, wanted), suite.Selection{OnlyCases: true})
}
