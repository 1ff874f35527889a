package draft

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/internal/infer"
	"github.com/bqproof/bqproof/generator/internal/names"
	"github.com/bqproof/bqproof/generator/internal/source"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/folders"
	"github.com/bqproof/bqproof/internal/base/memo"
)

// Version is a file of SQL, or a model.
type Version struct {
	// Name is what messages call it.
	Name, Path string
	// Text is optional, and stands in for what the file holds.
	Text *string
}

// Pair is the drafts for two versions. Their cases correspond by position, and agree on all that is guessed.
type Pair struct {
	Old, New *Draft
	// Dropped names the definitions that only the old version has, and Added those of the new.
	Dropped, Added []string
	// Untested names those that have changed and that no case can run, such as tables without a query.
	Untested []string
	// Guessed names the tables that have no schema, and StandIns the routines that the project does not define.
	Guessed, StandIns []string
}

// NewPair leaves out the definitions that are the same in both versions.
func NewPair(before, after Version, suitePath string, options suite.Options) (*Pair, error) {
	old, err := before.survey(after, suitePath, options)
	if err != nil {
		return nil, err
	}
	changed, err := after.survey(before, suitePath, options)
	if err != nil {
		return nil, err
	}
	p := &Pair{Old: old, New: changed}
	p.match()
	for i, c := range old.cases {
		if err := p.agree(c, changed.cases[i]); err != nil {
			return nil, err
		}
	}
	old.settle()
	changed.settle()
	return p, nil
}

func (v Version) survey(other Version, suitePath string, options suite.Options) (*Draft, error) {
	if v.Text != nil {
		options = overlaid(options, v.Path, *v.Text)
	}
	rival := other.Path
	if folders.SameFile(v.Path, rival) {
		rival = ""
	}
	d, err := survey(v.Path, suitePath, rival, options)
	if err != nil {
		return nil, err
	}
	if model := d.cases[0].runsModel; v.Text != nil && model != nil && model.Project != nil {
		return nil, fmt.Errorf("only %s can compile %s; save the SQL that it compiles at each revision, and compare those two files",
			model.Project.Tool, v.Name)
	}
	d.models = nil // Both then call a table by the same name.
	return d, nil
}

func overlaid(options suite.Options, path, text string) suite.Options {
	overlay := memo.Map[string, string](maps.Clone(options.Overlay))
	overlay.Set(path, text)
	options.Overlay = overlay
	return options
}

// clashes reports whether a file is among some sources, and has one of some definitions too.
func (d *Draft) clashes(definitions []*source.Definition, sources []*suite.SQL, file string) bool {
	isOwn := func(other *source.Definition) bool { return namesake(definitions, other) != nil }
	return slices.ContainsFunc(sources, func(sql *suite.SQL) bool {
		return folders.SameFile(sql.Pos.File, file) && slices.ContainsFunc(onlyDefinitions(d.cache.Parser.Parse(sql)), isOwn)
	})
}

func namesake(definitions []*source.Definition, of *source.Definition) *source.Definition {
	for _, d := range definitions {
		if d.IsRoutine() == of.IsRoutine() && names.Compatible(d.Name, of.Name) {
			return d
		}
	}
	return nil
}

func isSame(a, b *source.Definition) bool {
	return a != nil && b != nil && a.In(a.File.Text) == b.In(b.File.Text)
}

// match keeps the cases that both versions have: by name, unless each has only one.
func (p *Pair) match() {
	for _, sides := range [][2]*Draft{{p.Old, p.New}, {p.New, p.Old}} {
		for _, d := range sides[0].untested {
			if !isSame(d, namesake(sides[1].untested, d)) {
				p.Untested = withName(p.Untested, d.Name)
			}
		}
	}
	olds, others := p.Old.cases, p.New.cases
	if len(olds) == 1 && len(others) == 1 {
		return
	}
	p.Old.cases, p.New.cases = nil, nil
	for _, c := range olds {
		i := slices.IndexFunc(others, func(other *draftCase) bool { return names.Compatible(c.name, other.name) })
		if i < 0 {
			p.Dropped = append(p.Dropped, c.name)
			continue
		}
		isDated := p.Old.now != nil || p.New.now != nil // Another date may render them apart.
		if p.Untested != nil || isDated || !isSame(c.subject.Definition, others[i].subject.Definition) {
			p.Old.cases, p.New.cases = append(p.Old.cases, c), append(p.New.cases, others[i])
		}
		others = slices.Delete(others, i, i+1)
	}
	for _, c := range others {
		p.Added = append(p.Added, c.name)
	}
}

func withName(list []string, name string) []string {
	if slices.Contains(list, name) {
		return list
	}
	return append(list, name)
}

// agree gives two cases the same guesses.
func (p *Pair) agree(old, changed *draftCase) error {
	if (old.routine == nil) != (changed.routine == nil) {
		return errors.New("one version defines a routine, and the other does not")
	}
	both := infer.Together(old.subject, changed.subject)
	for _, c := range []*draftCase{old, changed} {
		adopt(c.Tables, both.Tables, names.Compatible)
		adopt(c.Parameters, both.Parameters, strings.EqualFold)
		for i, argument := range c.Arguments {
			if argument.Guessed && len(c.Arguments) == len(both.Arguments) {
				agreed := *both.Arguments[i]
				agreed.Guessed, c.Arguments[i] = true, &agreed
			}
		}
		c.UsesClock = both.UsesClock
	}
	for _, table := range both.Tables {
		if table.Guessed {
			p.Guessed = withName(p.Guessed, table.Name)
		}
	}
	for _, standIn := range both.StandIns {
		for _, c := range []*draftCase{old, changed} {
			i := slices.IndexFunc(c.StandIns, func(own infer.StandIn) bool { return names.Compatible(own.Name, standIn.Name) })
			if i < 0 {
				return fmt.Errorf("only one version calls %s, which the project does not define; add it to sources", standIn.Name)
			}
			c.StandIns[i] = standIn
		}
		p.StandIns = withName(p.StandIns, standIn.Name)
	}
	return nil
}

// adopt replaces each column with its namesake among others.
func adopt(own, agreed []*infer.Column, isNamesake func(a, b string) bool) {
	for i, column := range own {
		if at := slices.IndexFunc(agreed, func(other *infer.Column) bool { return isNamesake(column.Name, other.Name) }); at >= 0 {
			own[i] = agreed[at]
		}
	}
}
