package search

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bqproof/bqproof/generator"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/search/input"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// Case returns a copy of a case like the subject's, with the inputs of some runs and their outcomes as its expectations.
// It takes one run, or one for each example. The tables have no schemas.
func (s *Search) Case(like *suite.Case, name string, runs ...*Run) *suite.Case {
	c := &suite.Case{
		Label: suite.Label{Name: name}, Function: like.Function, Procedure: like.Procedure,
		Types: like.Types, Define: like.Define, Now: like.Now,
	}
	c.Given, c.Compare = s.Given(runs[0]), s.comparison(runs)
	for _, absent := range like.Given {
		if absent.Data.Absent {
			c.Given = append(c.Given, absent)
		}
	}
	if like.Examples == nil {
		c.Steps = []*suite.Step{s.stepOf(like.Steps[0], runs[0])}
		c.Steps[0].Compare = c.Compare
		return c
	}
	for i, r := range runs {
		c.Examples = append(c.Examples, s.exampleOf(like.Examples[0], r))
		c.Examples[i].Name = name + "[" + strconv.Itoa(i+1) + "]"
	}
	return c
}

// Given spells the tables of a run's input.
func (s *Search) Given(r *Run) (tables []suite.Table) {
	for _, t := range s.Shape.Tables {
		tables = append(tables, suite.Table{Name: t.Written, Data: t.Data(r.Input, s.defaultsOf(t), r.telling)})
	}
	return tables
}

// InputText spells a run's arguments, and the tables in which it has rows, as YAML.
func (s *Search) InputText(r *Run) string {
	tables := slices.DeleteFunc(s.Given(r), func(t suite.Table) bool { return len(t.Data.Rows.Items)+len(t.Data.Repeats) == 0 })
	return suite.WriteInputs(s.Arguments(r), tables)
}

// defaultsOf returns those that a table has from the subject's suite, or nil.
func (s *Search) defaultsOf(t *input.Table) *suite.Node {
	for _, table := range s.subject.Suite.Tables {
		if s.tableNamed(table.Name) == t {
			return table.Data.Defaults
		}
	}
	return nil
}

// Arguments spells those of a run's call, or the parameters of its query.
func (s *Search) Arguments(r *Run) (arguments []suite.Field) {
	for _, f := range s.Shape.Parameters {
		arguments = append(arguments, suite.Field{Name: f.Name, Value: f.Node(f.In(r.Input))})
	}
	return arguments
}

func (s *Search) comparison(runs []*Run) (compare suite.Compare) {
	for _, r := range runs {
		for _, name := range r.ignored() {
			if column := (suite.Text{Value: name}); !slices.Contains(compare.Ignore, column) {
				compare.Ignore = append(compare.Ignore, column)
			}
		}
		compare.Ordered = compare.Ordered || r.IsOrdered && len(r.Rows) > 1 && len(runs) == 1
		steady := r.Steady()
		for _, relation := range steady.relations() {
			if slices.ContainsFunc(relation.Rows, func(row []value.Value) bool { return slices.ContainsFunc(row, hasLongFloat) }) {
				compare.RelativeTolerance = Tolerance
			}
		}
	}
	return compare
}

// hasLongFloat reports whether a value has last digits that another order of operations could change.
func hasLongFloat(v value.Value) bool {
	if v.Kind() == value.Float64 {
		digits, _, _ := strings.Cut(strconv.FormatFloat(v.Float64(), 'e', -1, 64), "e")
		return len(digits) > 13
	}
	return slices.ContainsFunc(v.Items(), hasLongFloat)
}

func (s *Search) stepOf(like *suite.Step, r *Run) *suite.Step {
	step := &suite.Step{SQL: like.SQL, Model: like.Model, FullRefresh: like.FullRefresh, CTE: like.CTE}
	for _, f := range s.Shape.Parameters {
		step.Params = append(step.Params, suite.Field{Name: f.Name, Value: f.TypedNode(f.In(r.Input))})
	}
	if r.Err != nil {
		step.Error = &suite.Text{Value: s.expectedMessage(r.Err)}
		return step
	}
	if r.Columns != nil && (like.Expect != nil || like.ExpectTables == nil) {
		step.Expect = &suite.Data{Rows: r.Steady().Node()}
	}
	step.ExpectTables = s.original.tablesOf(r.Steady())
	step.ExpectOK = step.Expect == nil && step.ExpectTables == nil
	return step
}

// tablesOf spells those that an outcome has written.
func (p *program) tablesOf(r Outcome) (tables []suite.Table) {
	for i, name := range p.Written {
		data := &suite.Data{Rows: r.Written[i].Node()}
		if r.Written[i].Columns == nil {
			data = &suite.Data{Absent: true}
		}
		tables = append(tables, suite.Table{Name: name.Written, Data: data})
	}
	return tables
}

// Schema spells the columns.
func (r Relation) Schema() (columns []suite.Column) {
	for _, column := range value.ResultColumns(r.Columns) {
		columns = append(columns, suite.Column{Name: column.Name, Type: column.Type.String()})
	}
	return columns
}

// Node spells the rows.
func (r Relation) Node() *suite.Node {
	rows := &suite.Node{Kind: suite.List}
	for _, row := range r.Rows {
		node := input.Node(value.NewStruct(row), value.StructOf(r.Columns...))
		node.Fields = slices.DeleteFunc(node.Fields, func(f suite.Field) bool { return catalog.PseudoType(f.Name) != nil })
		rows.Items = append(rows.Items, node)
	}
	return rows
}

func (s *Search) exampleOf(like *suite.Example, r *Run) *suite.Example {
	routine := s.original.Routine
	example := &suite.Example{ExpectTables: s.original.tablesOf(r.Steady())}
	arguments := suite.Node{Kind: suite.Mapping, Fields: s.Arguments(r)}
	argumentsIn := func(row *suite.Node) (list []*suite.Node) {
		for _, parameter := range routine.Parameters {
			if node := row.Get(parameter.Name); node != nil {
				list = append(list, node)
			} else if node := arguments.Get(parameter.Name); node != nil {
				list = append(list, node)
			}
		}
		return list
	}
	if routine.Kind == catalog.AggregateFunction {
		example.Rows = &suite.Node{Kind: suite.List}
		for _, row := range arguments.Get(generator.RowsParameter).Items {
			example.Rows.Items = append(example.Rows.Items, &suite.Node{Kind: suite.List, Items: argumentsIn(row)})
		}
	} else {
		example.Args = argumentsIn(nil)
	}
	switch rows := r.Steady().Node(); {
	case r.Err != nil:
		example.Error, example.ExpectTables = &suite.Text{Value: s.expectedMessage(r.Err)}, nil
	case routine.Kind == catalog.TableFunction:
		example.Expect = rows
	case routine.Kind != catalog.Procedure:
		example.Expect = rows.Items[0].Fields[0].Value
	case like.Expect != nil && len(like.Expect.Fields) > 0 && len(rows.Items) > 0:
		example.Expect = rows.Items[0]
	default:
		example.Expect = like.Expect
	}
	return example
}
