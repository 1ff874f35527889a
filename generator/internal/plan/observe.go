package plan

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/bqproof/bqproof/generator/internal/bind"
	"github.com/bqproof/bqproof/generator/internal/compare"
	"github.com/bqproof/bqproof/generator/internal/fixture"
	"github.com/bqproof/bqproof/generator/internal/rehearse"
	"github.com/bqproof/bqproof/generator/internal/seal"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// Observation is what the SQL of a case that passes gives when it runs untouched. It is immutable.
type Observation struct {
	now   time.Time
	units []*Unit
}

// Forecast is what a script would say of a case that passes, once its SQL is edited.
type Forecast uint8

// The forecasts, each of which outweighs those before it.
const (
	Passes Forecast = iota
	// Unsure is for a case that only its script can judge.
	Unsure
	Fails
	// Unsound is for a case that may have a mistake now, or whose expectations may not fit.
	Unsound
)

// observing is the state of a Planner that runs cases, and seals nothing.
type observing struct {
	now time.Time
	// original is nil unless the SQL is edited. Worst is then the weightiest forecast so far, and verdict the first to have it.
	original *Observation
	worst    Forecast
	verdict  string
}

// Observe runs a case that is known to pass. It returns nil if that does not show the same twice, or does not show that it passes.
func (p *Planner) Observe(s *suite.Suite, c *suite.Case) *Observation {
	seen := &Observation{now: time.Now().Truncate(time.Millisecond)}
	if c.Check != nil || !p.observe(s, c, &observing{now: seen.now}) {
		return nil
	}
	seen.units = p.Units
	if len(seen.units) != len((&suite.Suite{Cases: []*suite.Case{c}}).Verdicts()) {
		return nil
	}
	if forecast, _ := p.Forecast(s, c, seen); forecast > Unsure {
		return nil
	}
	return seen
}

// Forecast runs an edited copy of a case that was observed. If it Fails, verdict names one that does.
func (p *Planner) Forecast(s *suite.Suite, c *suite.Case, original *Observation) (_ Forecast, verdict string) {
	o := &observing{now: original.now, original: original}
	if !p.observe(s, c, o) {
		return Unsound, ""
	}
	return o.worst, o.verdict
}

// observe reports whether the case has no mistake.
func (p *Planner) observe(s *suite.Suite, c *suite.Case, o *observing) bool {
	p.observing, p.Verdicts, p.Units, p.Problems, p.Warnings = o, nil, nil, nil, nil
	defer func() { p.observing = nil }()
	library := p.Cache.Library(s, &p.Problems)
	if p.Problems != nil {
		return false
	}
	(&casePlanner{Planner: p, library: library, c: c, found: map[suite.Text]bool{}}).plan()
	return len(p.Problems)+len(p.Warnings) == 0 && (o.original == nil || o.worst == Fails || len(p.Units) == len(o.original.units))
}

// weigh holds the last unit against its original.
func (p *Planner) weigh() {
	o, last := p.observing, len(p.Units)-1
	if o == nil || o.original == nil || last < 0 {
		return
	}
	forecast := Unsound
	if last < len(o.original.units) {
		forecast = forecastOf(o.original.units[last], p.Units[last])
	}
	if forecast > o.worst {
		o.worst, o.verdict = forecast, p.Verdicts[len(p.Verdicts)-1].Name
	}
}

// A run is what was seen for one verdict.
type run struct {
	sights []sight
	// fails is set if it raised an error that is not expected, or did not raise one that is. It then lacks some sights.
	fails bool
}

// A sight is what one expectation is about.
type sight struct {
	about suite.ExpectationID
	// Relation is nil if it was not seen, or if what is expected may change with the SQL.
	*rehearse.Relation
	// encoder is nil unless rows that it tells from these would fail.
	encoder *compare.Encoder
}

func forecastOf(original, edited *Unit) Forecast {
	switch {
	case original.Known != nil && reflect.DeepEqual(original.Known, edited.Known):
		return Passes
	case original.run == nil || edited.run == nil:
		return Unsound
	}
	worst := Passes
	if edited.run.fails {
		worst = Fails
	}
	for _, now := range edited.run.sights {
		isCounterpart := func(before sight) bool {
			return before.about == now.about && (before.encoder == nil) == (now.encoder == nil)
		}
		forecast := Unsure // It writes a table which it did not.
		if i := slices.IndexFunc(original.run.sights, isCounterpart); i >= 0 {
			forecast = original.run.sights[i].forecast(now)
		}
		worst = max(worst, forecast)
	}
	return worst
}

func (s sight) forecast(now sight) Forecast {
	switch {
	case s.Relation == nil && now.Relation == nil:
		return Unsure
	case s.Relation == nil || now.Relation == nil || !value.StructOf(s.Columns...).Equal(value.StructOf(now.Columns...)):
		return Unsound
	case s.encoder != nil:
		return [...]Forecast{compare.Alike: Passes, compare.Near: Unsure, compare.Unlike: Fails}[s.encoder.Likeness(s.Rows, now.Rows)]
	case encoderOf(s.Relation, compare.Values, suite.Compare{}).Likeness(s.Rows, now.Rows) == compare.Alike:
		return Passes
	}
	return Unsure
}

func encoderOf(r *rehearse.Relation, subject compare.Subject, options suite.Compare) *compare.Encoder {
	if r == nil {
		return nil
	}
	return compare.NewEncoder(compare.Addressable(r.Columns), subject, options, func(suite.Text) {})
}

// observeSteps takes the place of sealing them.
func (s *stepsPlanner) observeSteps(scripts []stepScript, steps []rehearse.Step) *Unit {
	outcomes := s.Stage.Perform(s.w.Case, steps, s.observing.now, s.subject == compare.Values)
	if outcomes == nil || s.unknownColumns != nil || !s.w.Sound() {
		s.w.MarkAllUsed()
		return &Unit{}
	}
	seen := &run{}
	for i, outcome := range outcomes {
		step := steps[i].Step
		s.stepNumber = i + 1
		isMet := (outcome.Err == nil) == (step.Error == nil) &&
			(step.Error == nil || strings.Contains(outcome.Err.Message, step.Error.Value))
		seen.fails = seen.fails || !isMet
		if isMet {
			seen.sights = append(seen.sights, s.resultSights(step, outcome)...)
		}
		if len(outcome.Ends) > 0 { // The expectations of tables must fit them, whatever the verdict.
			seen.sights = append(seen.sights, s.tableSights(scripts[i], outcome)...)
		}
	}
	if !seen.fails && len(outcomes) < len(steps) {
		return &Unit{}
	}
	return &Unit{run: seen}
}

func (s *stepsPlanner) resultSights(step *suite.Step, outcome rehearse.Outcome) []sight {
	if outcome.Err != nil && s.c.ReplayBy != nil { // It counts only after the last arrival.
		return []sight{{about: s.about(suite.ExpectsError, "")}}
	}
	if outcome.Err != nil {
		message := &rehearse.Relation{
			Columns: []value.Field{{Type: value.StringType}}, Rows: [][]value.Value{{value.NewString(outcome.Err.Message)}},
		}
		return []sight{{about: s.about(suite.ExpectsError, ""), Relation: message}}
	}
	want := expectation{data: step.Expect, options: step.Compare, subject: s.subject, about: s.about(suite.ExpectsResult, "")}
	return sightsOf(want, step.Rules, outcome.Result, outcome.Ends[0])
}

func (s *stepsPlanner) tableSights(script stepScript, outcome rehearse.Outcome) (sights []sight) {
	step, end := script.Step.Step, outcome.Ends[0]
	options, listed := step.Compare, slices.Clone(script.waived(outcome.Run))
	options.Ordered = false
	for _, table := range step.ExpectTables {
		name := end.Lookup(suite.Text{Value: table.Name, Pos: table.Pos})
		slot := name.Refs[0].Slot()
		listed = append(listed, slot)
		if !s.reportUnknownTable(name) && table.Data != nil {
			want := expectation{data: table.Data, options: options, about: s.about(suite.ExpectsTable, table.Name)}
			sights = append(sights, sightsOf(want, table.Data.Rules, outcome.Tables[slot], end)...)
		}
	}
	for _, slot := range s.unlistedTables(step, outcome.Run, listed) {
		unchanged := sight{about: s.about(suite.ExpectsNoChange, slot.Key)}
		// A later step begins with what the edit may have changed, and rules without a query are about the table that is written.
		if s.stepNumber == 1 && (len(step.Rules) == 0 || outcome.Result != nil) {
			unchanged.Relation = outcome.Tables[slot]
			unchanged.encoder = encoderOf(unchanged.Relation, compare.Result, suite.Compare{})
		}
		sights = append(sights, unchanged)
	}
	return sights
}

// sightsOf returns one for an expectation's rows, and one for its rules.
func sightsOf(want expectation, rules []*suite.Rule, actual *rehearse.Relation, end *bind.State) (sights []sight) {
	namesSomething := func(piece *bind.Piece) bool { return len(piece.Refs) > 0 }
	switch {
	case want.data == nil || !want.data.HasRows() && len(rules) > 0:
	case slices.ContainsFunc(end.Computations(fixture.ChunkOf(want.data)), namesSomething):
		sights = append(sights, sight{about: want.about})
	default:
		sights = append(sights, sight{want.about, actual, encoderOf(actual, want.subject, want.options)})
	}
	if len(rules) > 0 { // which may read any table, and call any function
		sights = append(sights, sight{about: want.about})
	}
	return sights
}

// observeCalls runs each example of a scalar or aggregate function as a query. Where all have the same types, the first to fail is enough.
func (p *casePlanner) observeCalls(callee *bind.Callee) {
	isTemplated := func(parameter catalog.Parameter) bool { return parameter.Type == nil }
	for _, example := range p.c.Examples {
		if callee.Signature == nil || p.observing.worst >= Fails && !slices.ContainsFunc(callee.Signature.Parameters, isTemplated) {
			return
		}
		p.sealed(example.Label, func(w *seal.Sealer) *Unit { return p.observeCall(w, callee, example) })
	}
}

func (p *casePlanner) observeCall(w *seal.Sealer, callee *bind.Callee, example *suite.Example) *Unit {
	step := &suite.Step{Pos: example.Pos, Now: p.c.Now, Compare: p.c.Compare, Error: example.Error}
	call := &routineCall{values: deferredValues(w), Step: step}
	arguments := p.arguments(w, call.values, callee, example)
	if !w.Sound() {
		return nil
	}
	call.SQL, call.Compare.Ordered = &suite.SQL{Pos: example.Pos}, false
	if example.Rows != nil {
		call.SQL.Text = call.aggregate(callee, arguments, len(example.Rows.Items))
	} else {
		call.SQL.Text = "SELECT " + call.plain(callee, arguments) + " AS " + compare.ValueColumn
	}
	if example.Error == nil {
		call.Expect = &suite.Data{Rows: &suite.Node{Kind: suite.List, Items: []*suite.Node{example.Expect}}}
	}
	return p.steps(w, []*suite.Step{call.Step}, compare.Values)
}
