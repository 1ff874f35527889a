package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bqproof/bqproof/generator/internal/bind"
	"github.com/bqproof/bqproof/generator/internal/compare"
	"github.com/bqproof/bqproof/generator/internal/fixture"
	"github.com/bqproof/bqproof/generator/internal/seal"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// assertTables adds the assertions on the listed tables, and on the written ones that are not listed.
func (s *stepsPlanner) assertTables(step *suite.Step, run *bind.Run, planned *Step) {
	options := step.Compare
	expectsRows := slices.ContainsFunc(s.c.Steps, func(step *suite.Step) bool { return step.Expect != nil })
	if options.Ordered && !options.Inherited && !expectsRows && len(step.ExpectTables) > 0 {
		s.w.Problems.Addf(options.Pos, "ordered is for a query's result; the rows of a table have no order")
	}
	options.Ordered = false
	listed := slices.Clone(s.waived)
	for _, expected := range step.ExpectTables {
		want := expectation{data: expected.Data, options: options, subject: compare.Result,
			about: s.about(suite.ExpectsTable, expected.Name)}
		listed = append(listed, s.assertTable(suite.Text{Value: expected.Name, Pos: expected.Pos}, want, run, planned)...)
	}
	for _, slot := range s.unlistedTables(step, run, listed) {
		s.assertUnchanged(slot, run, planned)
	}
}

// unlistedTables returns those that a step writes and must not change. One that expects nothing is held to the tables that the other
// runs of its SQL list, as the first of two tries is. It is free if there are none, as when it only prepares the tables.
func (s *stepsPlanner) unlistedTables(step *suite.Step, run *bind.Run, listed []*bind.Slot) []*bind.Slot {
	if onlyHasToFinish(step) {
		others := slices.DeleteFunc(slices.Clone(s.c.Steps), func(other *suite.Step) bool {
			return len(other.ExpectTables) == 0 || other.SQL == nil || step.SQL == nil || other.SQL.Pos != step.SQL.Pos
		})
		if step.ExpectOK || len(others) == 0 || slices.ContainsFunc(s.c.Steps, hasResult) {
			return nil
		}
		for _, other := range others {
			listed = append(listed, listedBy(other, slices.Concat(run.Starts, run.Ends))...)
		}
	}
	return slices.DeleteFunc(writtenTables(run), func(slot *bind.Slot) bool { return slices.Contains(listed, slot) })
}

// listedBy returns the slots that the tables under a step's expect_tables may mean, in any of some states.
func listedBy(step *suite.Step, states []*bind.State) (slots []*bind.Slot) {
	for _, table := range step.ExpectTables {
		for _, state := range states {
			slots = append(slots, state.Lookup(suite.Text{Value: table.Name, Pos: table.Pos}).Slots...)
		}
	}
	return slots
}

// hasResult reports whether a step expects something of a result, for which a table may stand.
func hasResult(step *suite.Step) bool { return step.Expect != nil || len(step.Rules) > 0 }

func onlyHasToFinish(step *suite.Step) bool {
	return step.Expect == nil && step.Error == nil && len(step.ExpectTables)+len(step.Rules) == 0
}

// writtenTables returns those that a run writes, but for its own temp tables, its views and its files.
func writtenTables(run *bind.Run) []*bind.Slot {
	return slices.DeleteFunc(slices.Clone(run.Written), func(slot *bind.Slot) bool {
		isTable := func(state *bind.State) bool {
			version := state.Version(slot)
			definition := cmp.Or(version.Definition, slot.Definition)
			return !version.Absent && (version.Shape != nil || definition == nil || !definition.Object.IsView())
		}
		return slot.IsTransient() || slot.IsFile() || !slices.ContainsFunc(slices.Concat(run.Starts, run.Ends), isTable)
	})
}

// assertTable asserts what a table holds after a run, and returns the slots that its name may mean. Without data, anything will do.
func (s *stepsPlanner) assertTable(name suite.Text, want expectation, run *bind.Run, planned *Step) (slots []*bind.Slot) {
	w := s.w
	meanings, otherwise := w.Meanings(run.Ends, func(state *bind.State) *bind.Piece { return state.Lookup(name) })
	for _, meaning := range meanings {
		t, slot := meaning.Table(), meaning.Refs[0].Slot()
		slots, want.table = append(slots, slot), slot
		w.At(meaning.State)
		switch absent := want.data != nil && want.data.Absent; {
		case s.reportUnknownTable(meaning.Piece):
		case want.data == nil || t == nil && absent:
		case t == nil:
			s.assert(planned, meaning.Condition, failure(want.about, "the table does not exist"))
		case absent:
			s.assert(planned, meaning.Condition, failure(want.about, "the table exists"))
		case t.Types == bind.Invalid:
			w.Report(t.Typing)
		default:
			outcome := s.judgeTable(w.Contents(t, name.Pos, false), want)
			prelude := w.TakePrelude()
			planned.Assertions = append(planned.Assertions, Assertion{
				Before: append([]string{seal.Place(name.Pos)}, prelude...), Condition: meaning.Condition, Outcome: outcome, queries: true,
				plain: len(prelude)+len(want.data.Rules) == 0 && w.IsHeld(t) && !fixture.ChunkOf(want.data).IsComputed(),
			})
		}
	}
	if otherwise != "" && want.data != nil {
		s.assert(planned, otherwise, w.OffPathOutcome())
	}
	return slots
}

// reportUnknownTable reports whether an expectation names a table that the case can never have, which is a mistake.
func (s *stepsPlanner) reportUnknownTable(name *bind.Piece) bool {
	isUnknown := name.Refs[0].Table == nil && s.w.IsMistake(name.Missing[0]) && !s.w.MayNameAnything
	if isUnknown {
		s.w.ReportMissing(name.Missing[0])
	}
	return isUnknown
}

func (s *stepsPlanner) judgeTable(contents *seal.Query, want expectation) string {
	rules, compared := want.data.Rules, ""
	if len(rules) == 0 || want.data.HasRows() {
		compared = s.judge(s.w, contents, want).outcome()
	}
	if len(rules) == 0 {
		return compared
	}
	return s.withRules(contents, rules, compared)
}

// noRows is a snapshot that takes no query.
const noRows = "ARRAY<STRING>[]"

// assertUnchanged compares a table after a run with a snapshot from before it, which is NULL if there was no such table.
func (s *stepsPlanner) assertUnchanged(slot *bind.Slot, run *bind.Run, planned *Step) {
	w, about := s.w, s.about(suite.ExpectsNoChange, slot.Key)
	lookup := func(state *bind.State) *bind.Piece { return state.LookupSlot(slot) }
	snapshot := w.NewVariable("rows", "ARRAY<STRING>", "")
	var shapes []*value.Type
	starts, unknownStart := w.Meanings(run.Starts, lookup)
	isLarge := len(w.Needs.Loads) > 0 // and so may not fit an array
	s.snapshots = s.snapshots || !isLarge
	if unknownStart != "" {
		planned.Snapshots = append(planned.Snapshots, Snapshot{unknownStart, snapshot, w.OffPathError()})
	}
	for _, start := range starts {
		if rows, row := s.encodedRows(start, isLarge); row != nil {
			if w.BeginsEmpty(start.Table()) {
				rows = noRows
			} else if !isLarge {
				rows = "bqproof_snapshot(" + rows + ")"
			}
			shapes, planned.Snapshots = append(shapes, row), append(planned.Snapshots, Snapshot{start.Condition, snapshot, rows})
		}
	}
	ends, otherwise := w.Meanings(run.Ends, lookup)
	for _, end := range ends {
		switch rows, row := s.encodedRows(end, isLarge); {
		case end.Table() == nil || end.Table().Kind == bind.View:
			s.assert(planned, cmp.Or(end.Condition, "TRUE")+" AND "+snapshot+" IS NOT NULL", failure(about, "it was dropped"))
		case row == nil || len(shapes) > 0 && !slices.ContainsFunc(shapes, row.Equal):
			s.assert(planned, end.Condition, failure(about, "it has other columns"))
		default:
			before := "IFNULL(" + snapshot + ", [])"
			outcome, prelude := compare.Unchanged(about, rows, before), w.TakePrelude()
			if isLarge {
				outcome = fmt.Sprintf("IF(TO_JSON_STRING(%s) = TO_JSON_STRING(%s), ('pass', '', ''), %s)",
					rows, before, failure(about, "its rows are not the same"))
			}
			planned.Assertions = append(planned.Assertions,
				Assertion{Before: prelude, Condition: end.Condition, Outcome: outcome, queries: true, plain: len(prelude) == 0})
		}
	}
	if otherwise != "" {
		s.assert(planned, otherwise, w.OffPathOutcome())
	}
}

// encodedRows returns an array of all that a table holds, or of its digest, and the type of its rows.
// That is nil if there is no such table.
func (s *stepsPlanner) encodedRows(meaning seal.Meaning, digest bool) (string, *value.Type) {
	t := meaning.Table()
	if t == nil || t.Shape == nil || t.Kind == bind.View {
		return "", nil
	}
	t.Slot.Filled = true // one without rows counts as empty here
	contents := s.w.Contents(t, s.c.Pos, true)
	row := value.StructOf(contents.Columns...)
	encoder, rows := compare.NewEncoder(row, compare.Result, suite.Compare{}, nil), compare.Rows{Query: contents.Body}
	if digest {
		return encoder.Digest(rows), row
	}
	return encoder.Array(rows), row
}

// assert adds an assertion, which holds only under the condition unless that is "".
func (s *stepsPlanner) assert(planned *Step, condition, outcome string) {
	planned.Assertions = append(planned.Assertions, Assertion{Before: s.w.TakePrelude(), Condition: condition, Outcome: outcome})
}
