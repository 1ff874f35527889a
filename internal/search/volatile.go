package search

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/sql/probe"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// A columnPlace is that of a column among an outcome's relations.
type columnPlace struct{ relation, column int }

// mostRepeats is how often a run is repeated to show that a column is steady, or that chance decides values and not the number of rows.
const mostRepeats = 20

// relations returns the result, and then the written tables.
func (o *Outcome) relations() []*Relation {
	all := []*Relation{&o.Relation}
	for i := range o.Written {
		all = append(all, &o.Written[i])
	}
	return all
}

// markVolatile finds the columns of a run's outcomes that are not the same twice, such as those of GENERATE_UUID().
// They differ from input to input, since a MERGE may make a key for one row and keep that of another.
func (s *Search) markVolatile(ctx context.Context, r *Run) {
	s.markOutcome(ctx, s.original, r, &r.Outcome)
	if s.rival != nil {
		s.markOutcome(ctx, s.rival, r, &r.Rival)
	}
}

func (s *Search) markOutcome(ctx context.Context, p *program, r *Run, o *Outcome) {
	found, relations := map[columnPlace]bool{}, o.relations()
	for range mostRepeats {
		if o.Err != nil || !noteChanges(found, o, s.outcomeOf(ctx, p, r, probe.Order{})) {
			return
		}
		if (p.volatile != nil || !r.HasResult) && maps.Equal(found, p.volatile) {
			break
		}
	}
	if r.HasResult || len(found) > 0 {
		p.volatile = union(p.volatile, found)
	}
	for i, relation := range relations {
		marks := make([]bool, len(relation.Columns))
		for column := range marks {
			marks[column] = found[columnPlace{i, column}]
		}
		if slices.Contains(marks, true) && slices.Contains(marks, false) {
			relation.volatile = marks
		}
	}
}

// noteChanges adds the columns whose values are others in a repeated outcome. It reports whether the two have the same size.
func noteChanges(found map[columnPlace]bool, first *Outcome, again Outcome) bool {
	others := again.relations()
	for i, own := range first.relations() {
		if again.Err != nil || len(own.Rows) != len(others[i].Rows) || len(own.Columns) != len(others[i].Columns) {
			return false
		}
		if sameRows(own.Rows, others[i].Rows, true, nil) {
			continue
		}
		for column := range own.Columns {
			if one := []int{column}; !sameRows(own.only(one), others[i].only(one), false, nil) {
				found[columnPlace{i, column}] = true
			}
		}
	}
	return true
}

func (r Relation) isVolatile(column int) bool { return column < len(r.volatile) && r.volatile[column] }

// ignored names the columns that a case with this outcome leaves out.
func (o Outcome) ignored() (names []string) {
	for _, relation := range o.relations() {
		for i, isVolatile := range relation.volatile {
			if isVolatile {
				names = append(names, value.ResultColumns(relation.Columns)[i].Name)
			}
		}
	}
	return names
}

// named marks the columns that have one of some names, as a case's ignore does in every table.
func (r Relation) named(names []string) (marks []bool) {
	if names == nil {
		return nil
	}
	for _, column := range value.ResultColumns(r.Columns) {
		marks = append(marks, slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, column.Name) }))
	}
	return marks
}

// steady returns a relation without the columns that change from run to run.
func (r Relation) steady() Relation {
	if r.volatile == nil {
		return r
	}
	var steady Relation
	var places []int
	for i, column := range value.ResultColumns(r.Columns) {
		if !r.isVolatile(i) {
			steady.Columns, places = append(steady.Columns, column), append(places, i)
		}
	}
	steady.Rows = r.only(places)
	return steady
}

// Steady returns an outcome without the columns that change from run to run.
func (o Outcome) Steady() Outcome {
	o.Written = slices.Clone(o.Written)
	for _, relation := range o.relations() {
		*relation = relation.steady()
	}
	return o
}
