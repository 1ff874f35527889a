// Package search looks for small inputs on which SQL does something: reaches a probe, or gives another result than a mutant or a rival.
//
// Start at New, then Search.Explore. The SQL is planned once, and runs over many inputs. Package solve proposes them, and so do
// random edits of those that did something new. A search is seeded and bounded by work, so it ends the same on any machine.
package search

import (
	"cmp"
	"context"
	"hash/maphash"
	"math/rand/v2"
	"slices"

	"github.com/bqproof/bqproof/generator"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/search/input"
	"github.com/bqproof/bqproof/internal/search/solve"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// Subject is a case whose first step or example is to run over other inputs than its own.
type Subject struct {
	Suite *suite.Suite
	Case  *suite.Case
}

// Options say what to look for.
type Options struct {
	// Stage prepares the SQL.
	Stage *generator.Stage
	// Targets has marks for the subject's SQL and the rival's. Wanted are those of them to look for.
	Targets *Targets
	Wanted  []*Target
	// Rival is optional. The search then ends with the first input on which it gives other rows than the subject.
	Rival *Subject
	// Checks are the project's, which inputs keep to.
	Checks []*suite.Check
	// Effort multiplies the work that the search may do. It is at least 1.
	Effort int64
	// Sharers is optional, and counts the searches among which that work is divided.
	Sharers int64
	// ExpectRaised makes an outcome of an error that the SQL raises on purpose.
	ExpectRaised bool
}

// Search is not safe for concurrent use.
type Search struct {
	Shape *input.Shape
	// Goals has one for each wanted target that can count.
	Goals []*Goal
	// Typical is the first of the inputs whose result shows most, or nil, and Empty is the one without rows.
	Typical, Empty *Run
	// Varied has, for a routine that reads no table, an input for each Likeness.
	Varied []*Run
	// Tries counts the inputs that were run, and Unsettled those that were set aside since their outcome is not the same each time.
	Tries, Unsettled int

	subject    Subject
	original   *program
	rival      *program
	conditions []*program
	features   features
	corpus     []*Run
	tried      map[uint64]bool
	seed       maphash.Seed
	rng        *rand.Rand
	findings   []Finding
	// disputes holds, for each kind, the first run on which the rival differs so.
	disputes [disputeKinds]*Run
	// mostRows bounds a result that a person has to read.
	mostRows int
	// work is what has been done, and lastGain was it when a goal was last met.
	work, lastGain  int64
	effort, sharers int64
	expectsRaised   bool
}

// New prepares a search.
func New(ctx context.Context, subject Subject, options Options) (*Search, error) {
	s := &Search{
		Shape: input.NewShape(), subject: subject, tried: map[uint64]bool{}, seed: maphash.MakeSeed(), effort: max(options.Effort, 1),
		rng: rand.New(rand.NewPCG(1, 2)), //nolint:gosec // It is meant to be repeatable.
	}
	s.sharers, s.expectsRaised = max(options.Sharers, 1), options.ExpectRaised
	var err error
	if s.original, err = s.observed(options, subject); err != nil {
		return nil, err
	}
	if options.Rival != nil {
		if s.rival, err = s.observed(options, *options.Rival); err != nil {
			return nil, err
		}
	}
	s.keepTo(ctx, options)
	s.Empty = s.run(ctx, s.mended(s.Shape.Start()))
	if err := cmp.Or(s.Empty.cannotRun(), s.Empty.Rival.cannotRun()); err != nil {
		return nil, err
	}
	s.markVolatile(ctx, s.Empty)
	s.addGoals(ctx, options)
	return s, context.Cause(ctx)
}

// Scene returns that of the subject.
func (s *Search) Scene() *generator.Scene { return s.original.Scene }

func (s *Search) programs() []*program {
	if s.rival != nil {
		return []*program{s.original, s.rival}
	}
	return []*program{s.original}
}

// The bounds of a search, in units of work that take about a quarter of a microsecond each.
const (
	mostWork = 20_000_000
	// longSQL is the number of bytes for which mostWork is allowed once more.
	longSQL = 8000
	// patience is the least work that is done after the last gain.
	patience = 3_000_000
	// leastWork is done even if all goals are met, in search of findings.
	leastWork = 300_000
)

// allowed scales one of those bounds to this search.
func (s *Search) allowed(work int64) int64 { return work * s.effort / s.sharers }

func (s *Search) isOver(ctx context.Context) bool {
	isOpen := func(g *Goal) bool { return g.Best == nil }
	switch {
	case ctx.Err() != nil || s.work > s.allowed(mostWork)*(1+int64(len(s.original.Request.SQL))/longSQL):
		return true
	case s.rival != nil:
		return s.disputes[OtherRows] != nil || s.Typical != nil && s.work > 2*s.lastGain+s.allowed(3*patience)
	}
	return s.Typical != nil && (s.work > leastWork && !slices.ContainsFunc(s.Goals, isOpen) || s.work > 2*s.lastGain+s.allowed(patience))
}

// styles are those of the first passes over the aims. The later ones are random.
var styles = []solve.Style{{Share: 1}, {Share: 1, Noise: 0.05}, {Share: 1, Reuse: 1, Stop: 1}, {Share: 0.3, Reuse: 0.5, Noise: 0.1}}

// Explore looks for inputs that meet the goals, until all are met or its work is done.
func (s *Search) Explore(ctx context.Context) error {
	s.judge(ctx, s.Empty)
	s.findTypical(ctx)
	s.try(ctx, s.original.given(s.Shape))
	for pass := 0; !s.isOver(ctx); pass++ {
		for _, p := range s.programs() {
			p.model.Learn(s.rng)
			for _, i := range s.rng.Perm(len(p.model.Aims())) {
				if s.isOver(ctx) {
					break
				}
				s.step(ctx, p.model, p.model.Aims()[i], pass)
			}
		}
		for range 20 {
			s.try(ctx, s.edited(s.parent()))
		}
	}
	return context.Cause(ctx)
}

// findTypical tries, in the plainest ways first, to get a row through each statement.
func (s *Search) findTypical(ctx context.Context) {
	for n := 0; n < 40 && s.Typical == nil; n++ {
		for _, p := range s.programs() {
			p.model.Learn(s.rng)
			for _, aim := range slices.Backward(p.model.Outcomes()) {
				s.try(ctx, s.pursue(p.model, aim, s.Shape.Start(), solve.Style{Share: float64(1 - n%2), Noise: float64(n/2) / 50}))
			}
		}
	}
}

func (s *Search) pursue(model *solve.Model, aim solve.Aim, from value.Value, style solve.Style) value.Value {
	v, work := model.Pursue(aim, from, style, s.rng)
	s.work += int64(work)
	return v
}

// step tries an aim, by itself or on top of an earlier input, and then an edit of some input.
func (s *Search) step(ctx context.Context, model *solve.Model, aim solve.Aim, pass int) {
	from, style := s.Shape.Start(), styles[min(pass, len(styles)-1)]
	switch {
	case pass == 0 || pass >= len(styles) && s.rng.IntN(4) == 0:
	case pass < len(styles) && s.Typical != nil:
		from = s.Typical.Input
	default:
		from = s.parent()
	}
	if pass >= len(styles) {
		style = solve.Style{Share: s.rng.Float64() * 2, Reuse: s.rng.Float64()*1.5 - 0.5, Noise: s.rng.Float64() * 0.35}
		if s.Shape.Size(from).Rows > 0 {
			style.Stop = s.rng.Float64() * 1.5
		}
	}
	v := s.pursue(model, aim, from, style)
	s.try(ctx, v)
	if pass > 0 {
		if s.rng.IntN(2) == 0 {
			v = s.parent()
		}
		s.try(ctx, s.edited(v))
	}
}

// parent picks an earlier input, with a liking for those that are small and give a result.
func (s *Search) parent() value.Value {
	best := s.Empty
	for i := 0; i < 3 && len(s.corpus) > 0; i++ {
		r := s.corpus[s.rng.IntN(len(s.corpus))]
		if i == 0 || r.HasResult && !best.HasResult || i == 1 && r.HasResult == best.HasResult && r.Size.Weight() < best.Size.Weight() {
			best = r
		}
	}
	return best.Input
}

// mended returns an input that keeps to the tables' constraints, or NULL.
func (s *Search) mended(v value.Value) value.Value {
	if v, isSound := s.Shape.Mend(v); isSound {
		return v
	}
	return value.Value{}
}

// tryWork is the work of making and weighing an input.
const tryWork = 100

// try runs an input, unless it has been tried before, and keeps it if it does something new.
func (s *Search) try(ctx context.Context, v value.Value) {
	s.work += tryWork
	v = s.mended(v)
	hash := maphash.Bytes(s.seed, value.AppendKey(nil, v))
	if v.IsNull() || s.tried[hash] {
		return
	}
	s.tried[hash] = true
	if r := s.run(ctx, v); r.isAllowed {
		s.Tries++
		s.judge(ctx, r)
	}
}

// readableRows is how many rows of a result a person will check.
const readableRows = 14

// typicalRows bounds an input that takes the place of the typical one, since it shows more.
const typicalRows = 6

// mutantsAtOnce bounds those that are run on an input which does nothing new.
const mutantsAtOnce = 24

// dueGoals returns the open ones that the next input is to be held against.
func (s *Search) dueGoals(isNew bool) (due []*Goal) {
	mutants := 0
	for _, g := range s.Goals {
		if g.Best == nil {
			due = append(due, g)
			if g.Mutant != nil {
				mutants++
			}
		}
	}
	if isNew || mutants <= mutantsAtOnce {
		return due
	}
	return slices.DeleteFunc(due, func(g *Goal) bool { return g.Mutant != nil && s.rng.IntN(mutants) >= mutantsAtOnce })
}

func (s *Search) judge(ctx context.Context, r *Run) {
	isNew := s.features.note(r)
	if r.Err != nil {
		s.noteError(r)
	}
	if s.mostRows == 0 && r.HasResult {
		s.mostRows = max(readableRows, min(2*r.rowCount(), 400))
	}
	if s.rival != nil {
		s.noteDisputes(ctx, r)
	}
	var met []*Goal
	for _, g := range s.dueGoals(isNew) {
		if s.Meets(ctx, r, g) {
			met = append(met, g)
		}
	}
	isTypical := r.HasResult && (s.Typical == nil || r.ShowsAsMuch(s.Typical) && !s.Typical.ShowsAsMuch(r) && r.Size.Rows <= typicalRows)
	s.noteVariety(ctx, r)
	if (met != nil || isTypical) && s.IsSound(ctx, r) {
		for _, g := range met {
			if s.Meets(ctx, r, g) { // It is now known whether the order counts, and which columns do.
				g.Best, s.lastGain, isNew = r, s.work, true
			}
		}
		if isTypical {
			s.Typical, isNew = r, true
		}
	}
	if isNew && r.Err == nil {
		s.corpus = append(s.corpus, r)
	}
}
