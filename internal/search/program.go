package search

import (
	"context"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/engine"
	"github.com/bqproof/bqproof/internal/engine/storage"
	"github.com/bqproof/bqproof/internal/judge/edit"
	"github.com/bqproof/bqproof/internal/judge/mutate"
	"github.com/bqproof/bqproof/internal/search/input"
	"github.com/bqproof/bqproof/internal/search/solve"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/probe"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// A program is SQL that is ready to run over inputs.
type program struct {
	*generator.Scene
	shape    *input.Shape
	prepared *engine.Prepared
	// model and features are nil for a mutant.
	model    *solve.Model
	features *features
	// isOrdered is set if its last query promises an order.
	isOrdered bool
	// volatile has the columns that have changed from run to run on some input. It is nil until a result has been repeated.
	volatile map[columnPlace]bool
}

// edited returns the subject with other SQL in places.
func (s Subject) edited(replacements edit.Replacements) Subject {
	narrowed := *s.Suite
	narrowed.Cases = []*suite.Case{s.Case}
	of := edit.Replace([]*suite.Suite{&narrowed}, replacements)[0]
	return Subject{of, of.Cases[0]}
}

// observed prepares a subject with marks and a model, and adds its tables and parameters to the shape.
func (s *Search) observed(options Options, subject Subject) (*program, error) {
	subject = subject.edited(options.Targets.marks)
	scene, err := s.sceneOf(options.Stage, subject)
	if err != nil {
		return nil, err
	}
	for _, table := range scene.Tables {
		s.Shape.AddTable(table)
	}
	for _, parameter := range scene.Request.Parameters {
		if (s.original == nil || scene.Routine == nil) && subject.gives(scene, parameter.Name) {
			isRequired := scene.Routine == nil ||
				scene.Routine.Kind == catalog.AggregateFunction && parameter.Name == generator.RowsParameter
			s.Shape.AddParameter(parameter.Name, parameter.Type, parameter.Value, isRequired)
		}
	}
	return s.modelled(scene, &s.features), nil
}

// gives reports whether a parameter of a scene is the case's own, and not the suite's or one that follows from the time.
func (s Subject) gives(scene *generator.Scene, name string) bool {
	if scene.Routine != nil {
		return name == generator.RowsParameter ||
			slices.ContainsFunc(scene.Routine.Parameters, func(p catalog.Parameter) bool { return strings.EqualFold(p.Name, name) })
	}
	return slices.ContainsFunc(s.Case.Steps[0].Params, func(f suite.Field) bool {
		return strings.EqualFold(f.Name, name) && (s.Suite.Whole() == nil || !slices.Contains(s.Suite.Whole().Params, f))
	})
}

func (s *Search) modelled(scene *generator.Scene, heard *features) *program {
	p := &program{Scene: scene, shape: s.Shape, model: solve.NewModel(s.Shape, scene.Request), features: heard}
	p.prepared = scene.Prepare(p)
	return p
}

// mutated returns nil if the mutant has a mistake.
func (s *Search) mutated(options Options, m *mutate.Mutant) *program {
	subject := s.subject.edited(m.Replacements())
	var like *generator.Scene
	if steps := s.subject.Case.Steps; steps != nil && steps[0].Model == nil && *steps[0].SQL == m.Text.SQL {
		like = s.original.Scene
	}
	scene, err := options.Stage.Scene(subject.Suite, subject.Case, like)
	if err != nil {
		return nil
	}
	return &program{Scene: scene, shape: s.Shape, prepared: scene.Prepare(nil)}
}

// givesValue reports whether its result stands for the value of a function.
func (p *program) givesValue() bool {
	return p.Routine != nil && p.Routine.Kind != catalog.Procedure && p.Routine.Kind != catalog.TableFunction
}

// Statement implements engine.Observer.
func (p *program) Statement(statement ir.Statement, views engine.Views) {
	if query, isQuery := statement.(*ir.QueryStatement); isQuery {
		p.isOrdered = query.Ordered
	}
	p.model.Statement(statement, views)
}

// Expression implements engine.Observer.
func (p *program) Expression(e ir.Expr, variable string, views engine.Views) {
	p.model.Expression(e, variable, views)
}

// Watch implements engine.Observer.
func (p *program) Watch(e ir.Expr) func(value.Value) { return p.features.watch(e) }

// given returns the input that the program's case has, as far as the SQL reads it.
func (p *program) given(shape *input.Shape) value.Value {
	v := shape.Start()
	for _, table := range p.Tables {
		t := shape.Table(table.Stored.String())
		for _, row := range table.Rows {
			v = input.Append(v, input.Path{t.Rows.Slot}, t.Row.Compact(value.NewStruct(row)))
		}
	}
	for _, parameter := range p.Request.Parameters {
		if f := shape.Parameter(parameter.Name); f != nil {
			v = input.Set(v, input.Path{f.Slot}, f.Compact(parameter.Value))
		}
	}
	return v
}

func (p *program) run(ctx context.Context, r *Run, order probe.Order) engine.Trial {
	inputs := engine.Inputs{Order: order}
	for _, own := range p.Tables {
		i := slices.IndexFunc(p.shape.Tables, func(t *input.Table) bool { return t.Stored == own.Stored })
		if i < 0 {
			continue
		}
		if own.StandsIn {
			inputs.StandIns = append(inputs.StandIns, r.table(p.shape, i))
		} else {
			inputs.Tables = append(inputs.Tables, r.table(p.shape, i))
		}
	}
	for _, parameter := range p.Request.Parameters {
		if f := p.shape.Parameter(parameter.Name); f != nil {
			parameter.Value = f.Expand(f.In(r.Input))
		}
		inputs.Parameters = append(inputs.Parameters, parameter.Value)
	}
	return p.prepared.Run(ctx, inputs)
}

// table returns one of the run's, as the engine stores it.
func (r *Run) table(shape *input.Shape, index int) *storage.Table {
	if r.tables == nil {
		for _, t := range shape.Tables {
			r.tables = append(r.tables, t.WithRows(slices.Clip(t.RowsIn(r.Input)), t.Modified))
		}
	}
	return r.tables[index]
}
