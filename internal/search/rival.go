package search

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// DisputeKind is a way in which a rival differs from the subject.
type DisputeKind int

// The kinds, the most telling first.
const (
	// OtherRows looks only at the columns and tables that both have.
	OtherRows DisputeKind = iota
	OtherColumns
	// OneError is an error that only one of them raises.
	OneError
	disputeKinds
)

// Dispute is a small input on which a rival differs from the subject.
type Dispute struct {
	*Run
	Kind DisputeKind
	// Changes say how the columns and the written tables of the rival differ.
	Changes []string
}

// SignatureError is New's for a rival that takes other arguments than the subject.
type SignatureError struct{ Old, New string }

func (e *SignatureError) Error() string { return "it took " + e.Old + ", and now takes " + e.New }

// sceneOf returns that of the subject, or once there is one, that of a rival which can take the same inputs.
func (s *Search) sceneOf(stage *generator.Stage, subject Subject) (*generator.Scene, error) {
	if s.original == nil {
		return stage.Scene(subject.Suite, subject.Case, nil)
	}
	scene, err := stage.RivalScene(subject.Suite, subject.Case, s.original.Scene)
	if err != nil {
		return nil, err
	}
	if old, changed := s.signatureOf(s.original.Scene), s.signatureOf(scene); old != changed {
		return nil, &SignatureError{old, changed}
	}
	for _, table := range scene.Tables {
		if known := s.Shape.Table(table.Stored.String()); known != nil && rowType(known.Schema) != rowType(table.Schema) {
			return nil, fmt.Errorf("the two versions give %s different columns", table.Written)
		}
	}
	return scene, nil
}

func rowType(table *catalog.Table) string {
	return value.StructOf(catalog.FieldsOf(table.Columns)...).String()
}

// signatureOf spells the types of the arguments in a scene of the subject or the rival.
func (s *Search) signatureOf(scene *generator.Scene) string {
	var types []string
	for _, parameter := range scene.Request.Parameters {
		if scene.Routine != nil && (s.subject.gives(scene, parameter.Name) || s.subject.gives(s.original.Scene, parameter.Name)) {
			types = append(types, parameter.Type.String())
		}
	}
	return "(" + strings.Join(types, ", ") + ")"
}

func (s *Search) noteDisputes(ctx context.Context, r *Run) {
	for kind, known := range s.disputes {
		isBetter := known == nil || DisputeKind(kind) == OtherColumns && r.HasResult && !known.HasResult
		if isBetter && s.isDispute(ctx, r, DisputeKind(kind)) {
			s.disputes[kind] = r
		}
	}
}

// isDispute reports whether the rival differs on a run in some way. A run that the engine could not finish is no evidence.
func (s *Search) isDispute(ctx context.Context, r *Run, kind DisputeKind) bool {
	differs := s.rowsDiffer
	switch hasError := r.Err != nil || r.Rival.Err != nil; {
	case r.cannotRun() != nil || r.Rival.cannotRun() != nil || hasError != (kind == OneError):
		return false
	case hasError:
		return (r.Err == nil) != (r.Rival.Err == nil) && s.IsSound(ctx, r)
	case kind == OtherColumns:
		differs = func(r *Run) bool { return s.changes(r) != nil }
	}
	return differs(r) && s.IsSound(ctx, r) && differs(r) // The second time it is known whether the order counts, and which columns do.
}

// Dispute returns the most telling one that Explore has found, or nil.
func (s *Search) Dispute(ctx context.Context) *Dispute {
	for i, found := range s.disputes {
		if found == nil {
			continue
		}
		kind := DisputeKind(i)
		least := s.Shrink(ctx, found, func(r *Run) bool {
			return (kind != OtherColumns || r.HasResult == found.HasResult) && s.isDispute(ctx, r, kind)
		})
		d := &Dispute{Run: least, Kind: kind}
		if kind != OneError {
			d.Changes = s.changes(least)
		}
		return d
	}
	return nil
}

// A match is one thing that both give: the result, or a table that they write.
type match struct {
	table      string
	own, rival Relation
}

func (s *Search) matches(r *Run) []match {
	all := []match{{"", r.Relation, r.Rival.Relation}}
	for i, name := range s.original.Written {
		if at := indexOf(s.rival.Written, name); at >= 0 {
			all = append(all, match{name.Written, r.Written[i], r.Rival.Written[at]})
		}
	}
	return all
}

func indexOf(names []generator.SceneName, name generator.SceneName) int {
	return slices.IndexFunc(names, func(other generator.SceneName) bool { return other.Stored == name.Stored })
}

func (s *Search) rowsDiffer(r *Run) bool {
	return slices.ContainsFunc(s.matches(r), func(m match) bool {
		own, rival := m.own.rowType(), m.rival.rowType()
		var left, right []int
		for i, column := range own.Fields {
			at := rival.FieldIndex(column.Name)
			if at >= 0 && (!m.own.isVolatile(i) || !m.rival.isVolatile(at)) {
				left, right = append(left, i), append(right, at)
			}
		}
		return !sameRows(m.own.only(left), m.rival.only(right), m.table == "" && r.IsOrdered && s.rival.isOrdered, nil)
	})
}

func (r Relation) rowType() *value.Type { return value.StructOf(value.ResultColumns(r.Columns)...) }

// only returns the rows with some of their columns.
func (r Relation) only(columns []int) [][]value.Value {
	rows := make([][]value.Value, len(r.Rows))
	for i, row := range r.Rows {
		for _, column := range columns {
			rows[i] = append(rows[i], row[column])
		}
	}
	return rows
}

func (s *Search) changes(r *Run) (changes []string) {
	if r.IsOrdered && !s.rival.isOrdered && len(r.Rows) > 1 {
		changes = append(changes, "the rows are no longer sorted")
	}
	for _, name := range s.original.Written {
		if indexOf(s.rival.Written, name) < 0 {
			changes = append(changes, name.Written+" is no longer written")
		}
	}
	for _, name := range s.rival.Written {
		if indexOf(s.original.Written, name) < 0 {
			changes = append(changes, name.Written+" is now written")
		}
	}
	for _, m := range s.matches(r) {
		if m.table == "" && s.original.givesValue() && s.rival.givesValue() {
			if old, changed := m.own.Columns[0].Type.String(), m.rival.Columns[0].Type.String(); old != changed {
				changes = append(changes, "the result was "+old+", and is now "+changed)
			}
			continue
		}
		changes = append(changes, ColumnChanges(m.own.Schema(), m.rival.Schema(), m.table)...)
		changes = append(changes, m.steadied()...)
	}
	return changes
}

// steadied tells of the columns that change from run to run in the subject alone, though the rival has as many rows.
func (m match) steadied() (changes []string) {
	for i, column := range m.own.rowType().Fields {
		at := m.rival.rowType().FieldIndex(column.Name)
		if at >= 0 && m.own.isVolatile(i) && !m.rival.isVolatile(at) && len(m.own.Rows) == len(m.rival.Rows) {
			changes = append(changes, "the column "+column.Name+ofTable(m.table)+" no longer changes from run to run")
		}
	}
	return changes
}

// OutcomeTexts spells what the subject and the rival did with an input, as YAML.
func (s *Search) OutcomeTexts(r *Run) (own, rival string) {
	return s.original.spell(r.Outcome), s.rival.spell(r.Rival)
}

func (p *program) spell(o Outcome) string {
	if o.Err != nil {
		return suite.WriteInputs([]suite.Field{{Name: "error", Value: suite.String(o.Err.Message)}}, nil)
	}
	var values []suite.Field
	var tables []suite.Table
	switch rows := o.Node(); {
	case p.givesValue():
		values = []suite.Field{{Name: "value", Value: rows.Items[0].Fields[0].Value}}
	case o.Columns != nil:
		tables = []suite.Table{{Name: "rows", Data: &suite.Data{Rows: rows}}}
	}
	return suite.WriteInputs(values, append(tables, p.tablesOf(o)...))
}
