package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/judge/edit"
	"github.com/bqproof/bqproof/internal/run/pipeline"
	"github.com/bqproof/bqproof/internal/run/report"
	"github.com/bqproof/bqproof/internal/search"
	"github.com/bqproof/bqproof/internal/search/story"
)

// Version is a file of SQL or a model, as it is or with other text.
type Version = generator.DraftVersion

// Comparison is what a search has found of two versions.
type Comparison struct {
	Differences []Difference
	// Suite has a case for each difference that has an input. It runs the new version, and expects what the old one gives.
	Suite string
	// Doubts say what could not be judged.
	Doubts []string

	old, changed Version
	pair         *generator.DraftPair
	// tries counts the inputs on which the versions agree, and unsettled those on which the old one has no certain outcome.
	tries, unsettled int
	// clocks is the most times at which one case was searched.
	clocks, probes int
	unreached      []*search.Target
}

// Difference is one between two versions of a query, script or definition.
type Difference struct {
	// Subject names the definition, if the files have several.
	Subject string
	// Changes are those of its columns, its parameters and the tables that it writes.
	Changes []string
	// Input, Old and New are YAML: an input and the two outcomes. A change may stand without them.
	Input, Old, New string
	IsError         bool
}

// A differ makes a Comparison.
type differ struct {
	*Comparison
	sides [2]*side
}

// A side is one version, with its draft as it loads.
type side struct {
	*writer
	loaded *suite.Suite
	texts  []*edit.Text
}

// Diff searches for inputs on which two versions differ. Its suite is meant for suitePath.
func Diff(ctx context.Context, old, changed Version, suitePath string, options Options) (*Comparison, error) {
	pair, err := generator.NewDraftPair(old, changed, suitePath, options.Load)
	if err != nil {
		return nil, err
	}
	d := &differ{Comparison: &Comparison{old: old, changed: changed, pair: pair}}
	for _, name := range pair.Dropped {
		d.Differences = append(d.Differences, Difference{Changes: []string{name + " is no longer defined"}})
	}
	for _, name := range pair.Untested {
		d.Doubts = append(d.Doubts, "the definition of "+name+" has changed, and holds nothing that can be run")
	}
	pair.New.Heading = fmt.Sprintf("This suite runs %s, and expects what %s gives.", report.Visible(changed.Name), report.Visible(old.Name))
	for i, draft := range []*generator.Draft{pair.Old, pair.New} {
		d.sides[i] = &side{writer: newWriter(draft, options)}
		if err := d.sides[i].load(); err != nil {
			return nil, err
		}
	}
	if err := slices.Concat(pair.Old.Warnings, pair.New.Warnings).Err(); err != nil {
		return nil, err
	}
	for i := range d.sides[0].parts {
		if err := d.compare(ctx, i); err != nil {
			return nil, err
		}
	}
	return d.Comparison, d.spell()
}

// compare searches one case of both versions.
func (d *differ) compare(ctx context.Context, index int) error {
	old, changed := d.sides[0], d.sides[1]
	difference := Difference{}
	if len(old.parts)+len(d.pair.Dropped)+len(d.pair.Added) > 1 || old.parts[index].like.Examples != nil {
		difference.Subject = old.parts[index].like.Name
	}
	searches, dispute, err := d.searchClocks(ctx, index)
	if other, ok := errors.AsType[*search.SignatureError](err); ok {
		difference.Changes = []string{other.Error()}
		d.Differences = append(d.Differences, difference)
		return nil
	} else if err != nil {
		return err
	}
	if dispute == nil {
		d.noteAgreement(searches, difference.Subject)
		return context.Cause(ctx)
	}
	found := searches[len(searches)-1]
	difference.Changes, difference.IsError = dispute.Changes, dispute.Kind == search.OneError
	difference.Input = found.InputText(dispute.Run)
	if now := old.parts[index].like.Now; now != nil {
		difference.Input = suite.WriteInputs([]suite.Field{{Name: "now", Value: now}}, nil) + difference.Input
	}
	difference.Old, difference.New = found.OutcomeTexts(dispute.Run)
	old.tell(index, found, dispute, changed.parts[index].like)
	changed.tell(index, found, dispute, old.parts[index].like)
	if doubt := d.confirm(ctx, index, dispute); doubt != "" {
		changed.parts[index].chapters = nil
		d.Doubts = append(d.Doubts, doubt+", on this input:\n"+difference.Input)
	} else {
		d.Differences = append(d.Differences, difference)
	}
	return context.Cause(ctx)
}

// searchClocks searches one case at each of its times, until the versions differ. The last search is then that of the dispute.
func (d *differ) searchClocks(ctx context.Context, index int) (searches []*search.Search, _ *search.Dispute, _ error) {
	clocks := d.clocksOf(index)
	for i, now := range clocks {
		oldErr, changedErr := d.sides[0].setClock(index, now), d.sides[1].setClock(index, now)
		if oldErr != nil && changedErr != nil && i > 0 {
			continue // Neither can be rendered on that day.
		} else if err := cmp.Or(oldErr, changedErr); err != nil {
			return nil, nil, fmt.Errorf("with now at %s: %w", now.Text, err)
		}
		sharers := 1
		if i > 0 {
			sharers = len(clocks) - 1
		}
		found, err := d.search(ctx, index, int64(sharers))
		if err != nil {
			return nil, nil, err
		}
		searches = append(searches, found)
		if dispute := found.Dispute(ctx); dispute != nil {
			return searches, dispute, nil
		}
	}
	return searches, nil, nil
}

// clocksOf returns the times at which to compare a case. The only one is nil if neither version reads the clock.
func (d *differ) clocksOf(index int) []*suite.Node {
	old, changed := d.sides[0], d.sides[1]
	rendersAt := cmp.Or(old.skeleton.Now, changed.skeleton.Now)
	switch {
	case old.parts[index].like.Now == nil && changed.parts[index].like.Now == nil:
		return []*suite.Node{nil}
	case rendersAt != nil && slices.ContainsFunc(changed.parts, func(p *part) bool { return p.chapters != nil }):
		return []*suite.Node{rendersAt} // A suite renders its sources once, and an earlier case needs that time.
	}
	return generator.Clocks()
}

// setClock gives a case a time, unless that is nil, and renders the SQL for it.
func (s *side) setClock(index int, now *suite.Node) error {
	if now == nil {
		return nil
	}
	s.parts[index].like.Now = now
	if s.skeleton.Now != nil {
		s.skeleton.Now = now
	}
	return s.load()
}

func (s *side) load() (err error) {
	if s.loaded, err = s.draft.Load(s.skeleton); err == nil {
		s.texts = edit.Texts([]*suite.Suite{s.loaded})
	}
	return err
}

func (d *differ) search(ctx context.Context, index int, sharers int64) (*search.Search, error) {
	var texts []*edit.Text
	var subjects []search.Subject
	for _, s := range d.sides {
		for _, text := range textsOf(s.loaded.Cases[index], s.parts[index].like.Name, s.texts) {
			if !slices.ContainsFunc(texts, func(other *edit.Text) bool { return other.SQL == text.SQL }) {
				texts = append(texts, text)
			}
		}
		subjects = append(subjects, search.Subject{Suite: s.loaded, Case: s.loaded.Cases[index]})
	}
	targets := search.NewTargets(texts)
	found, err := search.New(ctx, subjects[0], search.Options{
		Stage:   generator.NewStage(pipeline.Rehearsal([]*suite.Suite{subjects[0].Suite, subjects[1].Suite})),
		Targets: targets, Wanted: targets.Probes, Rival: &subjects[1],
		Checks: d.sides[0].Checks, Effort: d.sides[0].Effort, Sharers: sharers,
	})
	if err != nil {
		return nil, err
	}
	return found, found.Explore(ctx)
}

// noteAgreement takes the searches of one case. A probe counts as covered if it was at any time.
func (d *differ) noteAgreement(searches []*search.Search, subject string) {
	goals := searches[0].Goals
	d.clocks, d.probes = max(d.clocks, len(searches)), d.probes+len(goals)
	for _, found := range searches {
		d.tries, d.unsettled = d.tries+found.Tries, d.unsettled+found.Unsettled
	}
	for i, g := range goals {
		// A template may give other SQL at another time.
		covers := func(found *search.Search) bool { return len(found.Goals) == len(goals) && found.Goals[i].Best != nil }
		if !slices.ContainsFunc(searches, covers) {
			d.unreached = append(d.unreached, g.Target)
		}
	}
	if !slices.ContainsFunc(searches, func(found *search.Search) bool { return found.Typical != nil }) {
		d.Doubts = append(d.Doubts, strings.TrimPrefix(subject+": found no input on which "+d.old.Name+" gives a certain result", ": "))
	}
}

// tell gives one of a side's parts a case that expects what the old version did. It lacks the tables that only the other version reads.
func (s *side) tell(index int, found *search.Search, dispute *search.Dispute, other *suite.Case) {
	p := s.parts[index]
	p.search, p.chapters = found, []chapter{{Chapter: &story.Chapter{Name: "it gives what the old version did", Run: dispute.Run}}}
	p.adjust = func(c *suite.Case) {
		c.Given = slices.DeleteFunc(c.Given, func(t suite.Table) bool { return gives(other, t.Name) && !gives(p.like, t.Name) })
		for _, step := range c.Steps {
			step.Params = slices.DeleteFunc(step.Params, func(f suite.Field) bool {
				isNamesake := func(own suite.Field) bool { return strings.EqualFold(own.Name, f.Name) }
				return !slices.ContainsFunc(p.like.Steps[0].Params, isNamesake)
			})
			if step.Expect != nil && dispute.Changes != nil {
				step.Expect.Schema = dispute.Schema()
			}
		}
	}
}

func gives(c *suite.Case, table string) bool {
	return slices.ContainsFunc(c.Given, func(t suite.Table) bool { return t.Name == table })
}

// confirm runs the case of each side as the ordinary script. It says what speaks against the dispute, if anything does.
func (d *differ) confirm(ctx context.Context, index int, dispute *search.Dispute) (doubt string) {
	old, changed := d.sides[0].verdictOf(ctx, index), d.sides[1].verdictOf(ctx, index)
	switch {
	case old == nil:
		return "the search saw a difference, but could not write it as a case"
	case old.Status != report.Pass:
		return fmt.Sprintf("the search saw a difference, but %s does not give the same again (%s)",
			d.old.Name, strings.Join(old.Details(), " "))
	case dispute.Changes == nil && (changed == nil || changed.Status != report.Fail && changed.Status != report.Error):
		return "the search saw a difference that the generated script does not confirm"
	}
	return ""
}

// verdictOf returns nil if the part's case has a mistake.
func (s *side) verdictOf(ctx context.Context, index int) *report.Verdict {
	alone := *s.writer
	alone.parts = s.parts[index : index+1]
	if verdicts := alone.try(ctx); len(verdicts) > 0 {
		return &verdicts[0]
	}
	return nil
}

func (d *differ) spell() (err error) {
	w := d.sides[1].writer
	w.parts = slices.DeleteFunc(w.parts, func(p *part) bool { return p.chapters == nil })
	if len(w.parts) > 0 {
		d.Suite, err = w.draft.Spell(w.model(withOutcomes))
	}
	return err
}
