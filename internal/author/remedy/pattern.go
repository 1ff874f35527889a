package remedy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/judge/mutate"
	"github.com/bqproof/bqproof/internal/run/report"
	"github.com/bqproof/bqproof/internal/search"
	"github.com/bqproof/bqproof/internal/search/story"
	"github.com/bqproof/bqproof/internal/sql/dialect"
	"github.com/bqproof/bqproof/internal/sql/syntax"
)

// A pattern is a case, or one of its steps, after which new cases are made.
type pattern struct {
	suite *suite.Suite
	like  *suite.Case
	step  int
	// subject is the case with that step alone.
	subject *suite.Case
}

// patternsOf returns those of some suites. The calls of routines come first, since they make the smallest cases.
// Then come the first to run each SQL, so that a mutant's few searches are not all alike.
func patternsOf(suites []*suite.Suite) []*pattern {
	type run struct {
		routine, sql, cte string
	}
	var calls, firsts, repeats []*pattern
	seen := map[run]bool{}
	for _, s := range suites {
		for _, c := range s.Cases {
			for _, p := range patternsIn(s, c) {
				key := run{routine: p.routine()}
				for _, step := range p.subject.Steps {
					key.sql, key.cte = step.SQL.Text, cmp.Or(step.CTE, &suite.Text{}).Value
				}
				switch {
				case seen[key]:
					repeats = append(repeats, p)
				case key.routine != "":
					calls = append(calls, p)
				default:
					firsts = append(firsts, p)
				}
				seen[key] = true
			}
		}
	}
	return slices.Concat(calls, firsts, repeats)
}

// someTime is the time of a search whose pattern has none, so that it ends the same on any day.
var someTime = generator.Clocks()[0]

func patternsIn(s *suite.Suite, c *suite.Case) (patterns []*pattern) {
	if c.Skip != "" || len(c.Live) > 0 {
		return nil
	}
	if len(c.Examples) > 0 {
		subject := *c
		subject.Examples, subject.Now = c.Examples[:1], cmp.Or(c.Now, someTime)
		return []*pattern{{suite: s, like: c, subject: &subject}}
	}
	for i, step := range c.Steps {
		subject, alone := *c, *step
		alone.Append, alone.Replace, alone.Error, alone.Rules, alone.Now = nil, nil, nil, nil, cmp.Or(step.Now, someTime)
		subject.Steps, subject.Stepwise, subject.ReplayBy, subject.Now = []*suite.Step{&alone}, false, nil, alone.Now
		subject.Given = withTables(c.Given, slices.Concat(step.Append, step.Replace))
		if c.ReplayBy != nil {
			subject.Given = withoutColumn(subject.Given, c.ReplayBy.Value)
		}
		patterns = append(patterns, &pattern{s, c, i, &subject})
		if own := withOwnParameters(s, subject); own != nil {
			patterns = append(patterns, &pattern{s, c, i, own})
		}
	}
	return patterns
}

// withOwnParameters returns a copy of a subject that has for its own those of the suite's parameters which its SQL names,
// since a search varies no others. It is nil if there are none.
func withOwnParameters(s *suite.Suite, subject suite.Case) *suite.Case {
	step := *subject.Steps[0]
	if len(s.Whole().Params) == 0 {
		return nil
	}
	root, err := dialect.Parse(step.SQL.Text)
	if err != nil {
		return nil
	}
	step.Params = slices.Clone(step.Params)
	root.Walk(func(node *syntax.Node) bool {
		for i, parameter := range step.Params {
			if node.Kind == syntax.ParameterExpr && len(node.Children) > 0 && strings.EqualFold(node.First().Ident, parameter.Name) &&
				slices.Contains(s.Whole().Params, parameter) {
				step.Params[i].Pos = step.Pos
			}
		}
		return true
	})
	if slices.Equal(step.Params, subject.Steps[0].Params) {
		return nil
	}
	subject.Steps = []*suite.Step{&step}
	return &subject
}

func withoutColumn(tables []suite.Table, column string) []suite.Table {
	isColumn := func(field suite.Field) bool { return strings.EqualFold(field.Name, column) }
	tables = slices.Clone(tables)
	for i, table := range tables {
		if table.Data.Rows == nil {
			continue
		}
		data := *table.Data
		data.Rows, data.Header = &suite.Node{Kind: suite.List}, slices.DeleteFunc(slices.Clone(data.Header), isColumn)
		for _, row := range table.Data.Rows.Items {
			narrow := *row
			narrow.Fields = slices.DeleteFunc(slices.Clone(row.Fields), isColumn)
			data.Rows.Items = append(data.Rows.Items, &narrow)
		}
		tables[i].Data = &data
	}
	return tables
}

// withTables adds to some tables those others whose names they lack.
func withTables(tables, others []suite.Table) []suite.Table {
	for _, other := range others {
		if dataOf(tables, other.Name) == nil {
			tables = append(slices.Clip(tables), other)
		}
	}
	return tables
}

func dataOf(tables []suite.Table, name string) *suite.Data {
	if i := slices.IndexFunc(tables, func(t suite.Table) bool { return t.Name == name }); i >= 0 {
		return tables[i].Data
	}
	return nil
}

func (p *pattern) reaches(m *mutate.Mutant) bool { return m.ReachedBy(p.like) }

// routine names the one that it calls, or is "".
func (p *pattern) routine() string {
	return cmp.Or(p.like.Function, p.like.Procedure, &suite.Text{}).Value
}

// watchWritten gives the subject expectations of every table that it writes, since a case that has none lets most mutants pass.
func (p *pattern) watchWritten(stage *generator.Stage) error {
	scene, err := stage.Scene(p.suite, p.subject, nil)
	if err != nil {
		return err
	}
	var tables []suite.Table
	for _, name := range scene.Writes() {
		tables = append(tables, suite.Table{Name: name, Pos: p.like.Pos})
	}
	if p.subject.Examples != nil {
		example := *p.subject.Examples[0]
		example.ExpectTables, example.Error = tables, nil
		p.subject.Examples = []*suite.Example{&example}
	} else if step := p.subject.Steps[0]; step.Model == nil {
		step.ExpectTables = tables
	}
	return nil
}

// nameOf names the case of a chapter. That of a function which reads no table is named for its call.
func (p *pattern) nameOf(found *search.Search, chapter *story.Chapter) string {
	switch {
	case p.routine() == "":
		return chapter.Name
	case p.like.Procedure != nil || len(found.Shape.Tables) > 0:
		return p.routine() + ": " + chapter.Name
	}
	const longest = 30
	var arguments []string
	for _, argument := range found.Arguments(chapter.Run) {
		switch node := argument.Value; {
		case node.Kind == suite.Null:
			arguments = append(arguments, "NULL")
		case node.Kind == suite.Scalar && node.Text != "" && len(node.Text) <= longest && report.Visible(node.Text) == node.Text:
			arguments = append(arguments, node.Text)
		default:
			arguments = append(arguments, "...")
		}
	}
	return p.routine() + "(" + strings.Join(arguments, ", ") + ")"
}
