package search

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/engine"
	"github.com/bqproof/bqproof/internal/engine/storage"
	"github.com/bqproof/bqproof/internal/search/input"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/probe"
	"github.com/bqproof/bqproof/internal/sql/sqlerr"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// Relation is rows with their columns.
type Relation struct {
	Columns []value.Field
	Rows    [][]value.Value
	// volatile marks the columns that change from run to run. It is certain once the run is known to be sound.
	volatile []bool
}

// Outcome is what SQL did with an input.
type Outcome struct {
	Relation
	// Written has the tables that the case has expectations of, in their order there.
	Written []Relation
	Err     *engine.Error
}

// Run is an input, and what the subject did with it.
type Run struct {
	Input value.Value
	Size  input.Size
	Outcome
	// Rival is what that did, if there is one.
	Rival Outcome
	// HasResult is set if the outcome shows something of the input.
	HasResult bool
	// IsOrdered is set if the order of the rows is promised. It is certain once the run is known to be sound.
	IsOrdered bool

	tables  []*storage.Table
	reached map[probe.Number]bool
	ties    probe.Ties
	// telling are the NULLs of the input that a reader should see.
	telling []input.Path
	// changed counts the written tables that the run has not left as they were.
	changed int
	// unknowns counts the conditions that were NULL.
	unknowns int
	// isAllowed is set if the input passes the project's checks.
	isAllowed, isWeighed, isSound bool
}

// runWork is the work of starting a run.
const runWork = 40

// Try runs an input, after it has been mended to keep to the tables' constraints.
func (s *Search) Try(ctx context.Context, v value.Value) *Run { return s.run(ctx, s.mended(v)) }

func (s *Search) run(ctx context.Context, v value.Value) *Run {
	r := &Run{Input: v, Size: s.Shape.Size(v), isAllowed: !v.IsNull()}
	for _, condition := range s.conditions {
		r.isAllowed = r.isAllowed && len(s.outcomeOf(ctx, condition, r, probe.Order{}).Rows) == 0
	}
	s.features.begin()
	trial := s.original.run(ctx, r, probe.Order{})
	r.Outcome, r.reached, r.ties = s.outcome(s.original, trial), maps.Clone(trial.Reached), maps.Clone(trial.Ties)
	if s.rival != nil {
		trial = s.rival.run(ctx, r, probe.Order{})
		r.Rival = s.outcome(s.rival, trial)
		r.reached = union(r.reached, trial.Reached)
	}
	r.unknowns, r.IsOrdered = s.features.unknowns(), s.original.isOrdered
	r.changed = s.changedTables(r)
	r.HasResult = r.Err == nil && s.showsInput(r)
	return r
}

func union[K comparable](a, b map[K]bool) map[K]bool {
	if a == nil {
		return maps.Clone(b)
	}
	maps.Copy(a, b)
	return a
}

func (s *Search) changedTables(r *Run) (count int) {
	for i, name := range s.original.Written {
		var before [][]value.Value
		if at := slices.IndexFunc(s.Shape.Tables, func(t *input.Table) bool { return t.Stored == name.Stored }); at >= 0 {
			before = r.table(s.Shape, at).Rows
		}
		if !sameRows(before, r.Written[i].Rows, false, nil) {
			count++
		}
	}
	return count
}

func (s *Search) showsInput(r *Run) bool {
	hasValues := slices.ContainsFunc(r.Rows, func(row []value.Value) bool { return slices.ContainsFunc(row, hasValue) })
	switch {
	case len(s.Shape.Tables) == 0:
		return hasValues || r.changed > 0
	case s.Empty == nil:
		return false
	case r.changed > 0:
		return s.Empty.changed < r.changed || s.differs(s.Empty, r.Outcome)
	}
	return hasValues && (s.Empty.Err != nil || !sameRows(s.Empty.Rows, r.Rows, false, s.Empty.volatile))
}

func hasValue(v value.Value) bool {
	return !v.IsNull() && (v.Kind() != value.Struct && v.Kind() != value.Array || slices.ContainsFunc(v.Items(), hasValue))
}

// ShowsAsMuch reports whether a run has a result with no more NULLs than another's, and changes as many tables.
func (r *Run) ShowsAsMuch(other *Run) bool {
	return r.HasResult && r.changed >= other.changed && (r.changed > other.changed || r.Nulls() <= other.Nulls())
}

func (s *Search) outcomeOf(ctx context.Context, p *program, r *Run, order probe.Order) Outcome {
	return s.outcome(p, p.run(ctx, r, order))
}

func (s *Search) outcome(p *program, trial engine.Trial) Outcome {
	s.work += trial.Work + runWork + int64(len(p.Request.SQL))/32
	made := Outcome{Relation: Relation{Columns: trial.Columns, Rows: trial.Rows}, Err: trial.Err}
	for _, name := range p.Written {
		var left Relation
		if table, err := trial.Store.Table(name.Stored); err == nil {
			left = Relation{Columns: catalog.FieldsOf(table.Schema.Columns), Rows: table.Rows}
		}
		made.Written = append(made.Written, left)
	}
	return made
}

// cannotRun returns an error that is the engine's, and not one that BigQuery would raise.
func (o Outcome) cannotRun() error {
	if o.Err != nil && sqlerr.KindOf(o.Err.Err) != sqlerr.SQL {
		return o.Err
	}
	return nil
}

// isMishap reports whether a run ends in an error that no case should expect.
func (s *Search) isMishap(r *Run) bool { return r.Err != nil && s.expectedMessage(r.Err) == "" }

// expectedMessage returns the text that a case would want in an error. It is "" unless the search expects that error.
func (s *Search) expectedMessage(err *engine.Error) string {
	if raised, isRaised := errors.AsType[*sqlerr.Raised](err); isRaised && s.expectsRaised {
		return raised.Message
	}
	return ""
}

func (o Outcome) rowCount() int {
	count := len(o.Rows)
	for _, table := range o.Written {
		count = max(count, len(table.Rows))
	}
	return count
}

// Nulls counts those of the outcome.
func (o Outcome) Nulls() (count int) {
	for _, relation := range o.relations() {
		for _, row := range relation.Rows {
			count += nulls(value.NewStruct(row))
		}
	}
	return count
}

func nulls(v value.Value) (count int) {
	if v.IsNull() {
		return 1
	}
	for _, item := range v.Items() {
		count += nulls(item)
	}
	return count
}

// mostValues bounds an outcome that a suite is to hold.
const mostValues = 20_000

func (s *Search) isReadable(r *Run) bool {
	return r.rowCount() <= max(s.mostRows, readableRows) && !slices.ContainsFunc(r.Rows, func(row []value.Value) bool {
		return value.Heavier(mostValues, row...)
	})
}

// mostOrders bounds the other orders in which a run is repeated.
const mostOrders = 16

// IsSound reports whether a case could expect a run's outcome: it is no error, a person can read it, and it leans on no order of rows.
// Against a rival an error is an outcome too.
func (s *Search) IsSound(ctx context.Context, r *Run) bool {
	if r.isWeighed {
		return r.isSound
	}
	r.isWeighed = true
	if !r.isAllowed || s.isMishap(r) && s.rival == nil || s.rival == nil && !s.isReadable(r) || r.cannotRun() != nil {
		return false
	}
	s.markVolatile(ctx, r)
	last := 0
	for _, number := range r.ties {
		last = max(last, min(number, mostOrders))
	}
	unordered := &Run{Outcome: r.Outcome}
	for number := range last + 1 {
		again := s.outcomeOf(ctx, s.original, r, probe.Order{Number: number})
		if s.differs(unordered, again) {
			s.noteOrder(r, number)
			return false
		}
		r.IsOrdered = r.IsOrdered && !s.differs(r, again)
	}
	r.isSound = true
	return true
}

// Differs reports whether two runs have different outcomes.
func (s *Search) Differs(r, other *Run) bool { return s.differs(r, other.Outcome) }

// differs reports whether another outcome is not that of a run.
func (s *Search) differs(r *Run, other Outcome) bool {
	if r.Err != nil || other.Err != nil {
		return r.Err == nil || other.Err == nil || !strings.Contains(other.Err.Message, s.expectedMessage(r.Err))
	}
	ignored := r.ignored()
	sameTable := func(a, b Relation) bool { return sameRows(a.Rows, b.Rows, false, a.named(ignored)) }
	return !sameRows(r.Rows, other.Rows, r.IsOrdered, r.named(ignored)) || !slices.EqualFunc(r.Written, other.Written, sameTable)
}

func sameRows(a, b [][]value.Value, isOrdered bool, ignored []bool) bool {
	same := func(x, y []value.Value) bool {
		for i := range min(len(x), len(y)) {
			if (i >= len(ignored) || !ignored[i]) && !alike(x[i], y[i]) {
				return false
			}
		}
		return len(x) == len(y)
	}
	if isEqual := slices.EqualFunc(a, b, same); isEqual || isOrdered || len(a) != len(b) {
		return isEqual
	}
	unmatched := slices.Clone(b)
	for _, row := range a {
		i := slices.IndexFunc(unmatched, func(other []value.Value) bool { return same(row, other) })
		if i < 0 {
			return false
		}
		unmatched = slices.Delete(unmatched, i, i+1)
	}
	return true
}

// Tolerance is the relative one within which two floats are the same result. It allows for sums in another order.
const Tolerance = 1e-9

// alike reports whether an expectation of one value would accept the other.
func alike(a, b value.Value) bool {
	switch first, second := a.Kind(), b.Kind(); {
	case first == value.Array || second == value.Array || first == value.Struct && second == value.Struct:
		return slices.EqualFunc(a.Items(), b.Items(), alike)
	case input.Same(a, b):
		return true
	case first.IsNumber() && second.IsNumber() && (first != second || first == value.Float64):
		x, y := a.AsFloat64(), b.AsFloat64()
		return !math.IsInf(x-y, 0) && math.Abs(x-y) <= 10*Tolerance*max(math.Abs(x), math.Abs(y), 1e-3)
	}
	return false
}
