package scaffold

import (
	"slices"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/search"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// expectations says what the searched cases are written with.
type expectations bool

const (
	withOutcomes     expectations = true
	withPlaceholders expectations = false
)

// model returns the suite as it stands. The schemas, stand-ins and times that cases share are said once.
func (w *writer) model(expect expectations) (*suite.Suite, map[*suite.Data]suite.DataComments) {
	model, comments := *w.skeleton, map[*suite.Data]suite.DataComments{}
	model.Cases = nil
	for _, p := range w.parts {
		if p.chapters == nil {
			model.Cases = append(model.Cases, p.like)
			for _, table := range p.like.Given {
				comments[table.Data] = w.comments[table.Data]
			}
			continue
		}
		cases := p.cases(len(w.parts) > 1)
		for i, c := range cases {
			if expect == withPlaceholders {
				expectAs(c, p.like, p.chapters[i].Steady())
			}
			if p.adjust != nil {
				p.adjust(c)
			}
		}
		w.describeTables(&model, p, cases, comments)
		if len(w.parts) == 1 {
			model.Now, model.Sources = p.like.Now, slices.Concat(model.Sources, p.like.Define)
			for _, c := range cases {
				c.Define = nil
			}
		}
		model.Cases = append(model.Cases, cases...)
	}
	return &model, comments
}

// cases returns one for each chapter or, for a routine that reads no table, one with an example for each.
func (p *part) cases(isOneOfSeveral bool) (cases []*suite.Case) {
	if p.like.Examples != nil && len(p.search.Shape.Tables) == 0 {
		var runs []*search.Run
		for _, c := range p.chapters {
			runs = append(runs, c.Run)
		}
		whole := p.search.Case(p.like, p.like.Name, runs...)
		for i, example := range whole.Examples {
			p.chapters[i].verdict = example.Name
		}
		return []*suite.Case{whole}
	}
	for i, c := range p.chapters {
		name := c.Name
		if isOneOfSeveral {
			name = p.like.Name + ": " + name
		}
		made := p.search.Case(p.like, name, c.Run)
		p.chapters[i].verdict = name
		if made.Examples != nil {
			p.chapters[i].verdict = made.Examples[0].Name
		}
		cases = append(cases, made)
	}
	return cases
}

// expectAs gives a case the placeholders of another, as far as an outcome has their columns.
func expectAs(c, like *suite.Case, outcome search.Outcome) {
	tablesAs := func(drafted []suite.Table) []suite.Table {
		tables := slices.Clone(drafted)
		for i, written := range outcome.Written {
			tables[i].Data = withColumns(tables[i].Data, written.Columns)
		}
		return tables
	}
	for _, step := range c.Steps {
		drafted := like.Steps[0]
		step.Expect, step.ExpectOK = withColumns(drafted.Expect, outcome.Columns), drafted.ExpectOK
		step.ExpectTables = tablesAs(drafted.ExpectTables)
	}
	for _, example := range c.Examples {
		example.Expect, example.ExpectTables = like.Examples[0].Expect, tablesAs(like.Examples[0].ExpectTables)
	}
}

// withColumns returns a placeholder, which may be nil, with only some columns. Dynamic SQL may not have given the others this time.
func withColumns(placeholder *suite.Data, columns []value.Field) *suite.Data {
	if placeholder == nil {
		return nil
	}
	row, given := *placeholder.Rows.Items[0], value.StructOf(value.ResultColumns(columns)...)
	row.Fields = slices.DeleteFunc(slices.Clone(row.Fields), func(f suite.Field) bool { return given.FieldIndex(f.Name) < 0 })
	return &suite.Data{Rows: &suite.Node{Kind: suite.List, Items: []*suite.Node{&row}}}
}

// describeTables puts each guessed schema under the suite's tables or, if another part has guessed otherwise, into the cases.
func (w *writer) describeTables(model *suite.Suite, p *part, cases []*suite.Case, comments map[*suite.Data]suite.DataComments) {
	for _, drafted := range p.like.Given {
		schema := &suite.Data{Schema: drafted.Data.Schema}
		isNamesake := func(other suite.Table) bool { return other.Name == drafted.Name }
		isShared := schema.Schema != nil && !slices.ContainsFunc(w.parts, func(other *part) bool {
			i := slices.IndexFunc(other.like.Given, isNamesake)
			return i >= 0 && !slices.Equal(other.like.Given[i].Data.Schema, schema.Schema)
		})
		if isShared && !slices.ContainsFunc(model.Tables, isNamesake) {
			model.Tables = append(slices.Clip(model.Tables), suite.Table{Name: drafted.Name, Data: schema})
			comments[schema] = w.comments[drafted.Data]
		}
		for i, c := range cases {
			at := slices.IndexFunc(c.Given, isNamesake)
			if at < 0 {
				c.Given = append(c.Given, drafted)
				continue
			}
			if !isShared {
				c.Given[at].Data.Schema = schema.Schema
			}
			if i == 0 && !isShared {
				comments[c.Given[at].Data] = w.comments[drafted.Data]
			}
		}
	}
}
