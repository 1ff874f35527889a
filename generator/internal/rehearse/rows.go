package rehearse

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/internal/bind"
	"github.com/bqproof/bqproof/generator/internal/fixture"
	"github.com/bqproof/bqproof/generator/internal/names"
	"github.com/bqproof/bqproof/generator/internal/seal"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/engine"
	"github.com/bqproof/bqproof/internal/engine/storage"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// newLoader returns a sealer at the step at hand. Its SQL is for the scratch engine alone, whose tables it reads unless it is rewound.
func (p *pass) newLoader() *seal.Sealer {
	loader := p.stage.loaders.Sealer(p.Case, 0)
	loader.InPlace = func(t *bind.Table) bool {
		return loader.State() != p.Initial && t.Slot != nil && p.filled[t.Slot] && t.Kind != bind.View
	}
	if p.step != fixture.Start {
		loader.BeginStep(p.step, p.steps[p.step].Step, p.state)
	}
	return loader
}

var generatedPrefix = lazy.Regexp(seal.GeneratedPrefix)

// load runs a query that a loader seals, and returns its rows.
func (p *pass) load(query func(*seal.Sealer) string) [][]value.Value {
	loader := p.newLoader()
	sql := query(loader)
	loader.Finish()
	if !p.Sound() {
		p.cancel(nil)
		return nil
	}
	statements := []string{"DECLARE " + seal.PlaceVariable + " STRING"}
	for _, function := range loader.Needs.Functions {
		statements = append(statements, function.Statement())
	}
	statements = slices.Concat(statements, loader.Setup, loader.TakePrelude(), []string{sql})
	for _, table := range loader.Needs.Loads {
		defer p.engine().Lend(table.Schema(), table.Values())()
	}
	result, err := new(request).run(p.ctx, p.engine(),
		engine.Request{SQL: strings.Join(statements, ";\n"), Verbatim: true, Now: p.clock.now})
	if err != nil {
		if failure, worded := errors.AsType[*engine.Error](err); worded {
			err = failure.Err
		}
		_ = p.giveUp(fmt.Errorf("its fixtures cannot be computed here: %s", generatedPrefix().ReplaceAllString(err.Error(), "")))
		return nil
	}
	return result.Rows
}

// loadRows returns some chunks of a fixture, or the rows of a table that is built. What they compute from is as it was at first.
func (p *pass) loadRows(t *bind.Table, chunks []fixture.Chunk) [][]value.Value {
	if p.survey != nil || t.Kind != bind.BuiltTable && fixture.AreEmpty(chunks) {
		return nil
	}
	return p.load(func(loader *seal.Sealer) string {
		if t.Kind != bind.WildcardTable {
			loader.Rewind()
		}
		return loader.Rows(t, chunks)
	})
}

// deliver begins a step, and adds its rows to the tables that the engine has. Any other gets them when it is first named.
func (p *pass) deliver(step int) {
	var due []*bind.Slot
	for _, entry := range p.Fixtures.Given.Entries() {
		if !catalog.IsWildcard(entry.Name) || names.IsURI(entry.Name) {
			p.ListedSlot(entry.Name, entry.Value.Pos)
		}
	}
	for _, slot := range slices.Clone(p.Slots) {
		if slot.Kind != bind.TableSlot || slot.IsTransient() {
			continue
		}
		chunks, _ := p.FixtureOf(slot, p.at).Arriving(step)
		if len(chunks) == 0 || !p.filled[slot] && !slices.ContainsFunc(chunks, fixture.Chunk.IsComputed) {
			continue
		}
		if t := p.state.Table(slot, p.at); t != nil && t.Shape != nil && t.Kind != bind.View && !t.ReplacesView() {
			p.provideTable(t, true)
			due = append(due, slot)
		}
	}
	p.step = step
	p.loader = p.newLoader()
	p.clock.set(p.loader.Clock(p.steps[step].Now))
	for _, slot := range due {
		chunks, replace := p.FixtureOf(slot, p.at).Arriving(step)
		p.insert(p.state.Table(slot, p.at), chunks, replace)
	}
}

func (p *pass) arrive(arrival fixture.Arrival) {
	t := p.Arriving(arrival)
	switch {
	case t == nil:
	case t.ReplacesView():
		rows := p.loadRows(t, []fixture.Chunk{arrival.Chunk(t.Fixture)})
		p.given.Set(givenKey{t.Name, "", t.Shape, p.step}, slices.Concat(p.givenRows(t, nil), rows))
	default:
		p.provideTable(t, true)
		if now := p.state.Table(t.Slot, p.at); now != nil && now.Shape != nil {
			p.insert(now, []fixture.Chunk{arrival.Chunk(t.Fixture)}, false)
		}
	}
}

// insert adds rows to a table between two scripts. What they compute from is as it is now.
func (p *pass) insert(t *bind.Table, chunks []fixture.Chunk, replace bool) {
	before, err := p.engine().Store().Table(t.Slot.Name)
	if err != nil || p.survey != nil {
		return
	}
	rows := p.load(func(loader *seal.Sealer) string {
		return loader.Rows(t, chunks)
	})
	if !replace {
		rows = slices.Concat(before.Rows, rows)
	}
	_ = p.engine().Store().PutTable(before.WithRows(rows, p.clock.tick()), true) // its dataset is there
}

// unite returns a wildcard table.
func (p *pass) unite(s engine.Session, t *bind.Table) *storage.Table {
	var suffixes []string
	var rows [][]value.Value
	for _, shard := range t.Shards() {
		suffixes = append(suffixes, shard.Suffix)
		if shard.Table == nil || shard.Table.Shape == nil {
			continue
		}
		p.provideTable(shard.Table, true)
		stored, err := s.Table(shard.Slot.Name)
		if err != nil {
			continue
		}
		sources := make([]int, len(t.Shape.Columns))
		for i, column := range t.Shape.Columns {
			sources[i] = stored.Schema.ColumnIndex(column.Name)
			if sources[i] >= 0 && !stored.Schema.Columns[sources[i]].Type.Equal(column.Type) {
				sources[i] = -1 // and it will not be sealed
			}
		}
		for _, row := range catalog.Rearranged(stored.Rows, sources) {
			row[t.Shape.ColumnIndex(catalog.TableSuffix)] = value.NewString(shard.Suffix)
			rows = append(rows, row)
		}
	}
	return storage.NewTable(t.Full, t.Shape, slices.Concat(p.givenRows(t, suffixes), rows), p.clock.epoch)
}

// givenRows returns the rows that a fixture has at this step, without those of some shards.
func (p *pass) givenRows(t *bind.Table, without []string) [][]value.Value {
	return p.given.Get(givenKey{t.Name, strings.Join(without, "\n"), t.Shape, p.step}, func() [][]value.Value {
		return p.loadRows(t, t.Fixture.Without(without).At(p.step))
	})
}
