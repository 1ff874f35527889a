package rehearse

import (
	"context"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/internal/bind"
	"github.com/bqproof/bqproof/generator/internal/seal"
	"github.com/bqproof/bqproof/generator/internal/source"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/engine"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/syntax"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// viewsOfRows are the system views that tell of the rows in tables.
var viewsOfRows = []string{"__TABLES__", "PARTITIONS", "TABLE_STORAGE"}

// systemViewIn returns a view of INFORMATION_SCHEMA in a state. It is nil unless that is the first, the current or the last.
func (r *rehearsal) systemViewIn(state *bind.State, name catalog.Name, pos suite.Pos) *bind.Table {
	p := r.latest
	switch {
	case state == r.Initial:
		p = r.newPass()
		p.clock.set(p.newLoader().Clock(r.Case.Case.Now))
	case !r.over:
		return p.systemView(name, pos)
	case r.survey != nil || !state.Agrees(p.state, r.Slots):
		return nil
	default:
		p.ctx, p.cancel = context.WithCancelCause(context.Background())
		p.place = place{}
	}
	defer p.cancel(nil)
	return p.systemView(name, pos)
}

func tellsOfRows(view catalog.Name) bool { return slices.Contains(viewsOfRows, viewID(view)) }

func viewID(view catalog.Name) string { return view.Object[strings.LastIndexByte(view.Object, '.')+1:] }

// systemView returns a view of INFORMATION_SCHEMA over the case's tables and routines as they are now.
func (p *pass) systemView(name catalog.Name, pos suite.Pos) *bind.Table {
	t := &bind.Table{Kind: bind.SystemView, Name: name.String(), Full: name, System: &bind.SystemRows{Counts: map[*bind.Slot]int{}}}
	view, err := catalog.FindSystemView(name)
	if err != nil {
		return nil
	}
	dataset, id := name.Parent(), viewID(name)
	if _, regional := name.Region(); regional {
		dataset = catalog.Name{}
	}
	listed := p.ListedSlots(dataset, true, pos)
	if dataset.Dataset != "" {
		if !p.IsKnownDataset(dataset, listed) {
			return nil
		}
		p.provideDataset(p.DatasetSlot(dataset))
	}
	for _, slot := range slices.DeleteFunc(listed, p.arrivesLater) {
		if slot.Entry.Given != nil {
			slot.Entry.Given.Used = true
		}
		if slot.Kind == bind.TableSlot || strings.Contains(id, "ROUTINE") || id == "PARAMETERS" {
			p.provideOutline(slot)
		}
		if tellsOfRows(name) && slot.Kind == bind.TableSlot {
			p.countRows(slot, t.System, pos)
		}
	}
	contents, err := p.engine().Store().Contents(name)
	if err != nil {
		t.Typing = bind.Typing{Types: bind.Invalid, Fault: new(source.Problem(pos, err))}
		return t
	}
	stored := view.Over(contents)
	t.Shape, t.System.Rows = p.Intern(*stored.Schema), stored.Rows
	if p.clock.frozen.IsZero() {
		t.System.Epoch = p.clock.epoch
	}
	return t
}

// arrivesLater reports whether all that the suite says of a table is given at a later step.
func (p *pass) arrivesLater(slot *bind.Slot) bool {
	if slot.Kind != bind.TableSlot || slot.Entry.Declared != nil || slot.Definition != nil {
		return false
	}
	given := p.FixtureOf(slot, p.at)
	return given.HasRows() && !given.HasRowsBy(p.step)
}

// countRows gives a table its rows, for a system view that tells of them.
func (p *pass) countRows(slot *bind.Slot, view *bind.SystemRows, pos suite.Pos) {
	if p.state.Version(slot).Number == 0 && !p.FixtureOf(slot, pos).HasRows() && !slot.Written && !p.CanBuild(slot) {
		return
	}
	t := p.state.Table(slot, pos)
	if t == nil || t.Shape == nil || t.Kind == bind.View || t.ReplacesView() {
		return
	}
	if p.survey != nil {
		p.Refuse(pos, "the rows of %s can be counted only in a rehearsal, and there can be none: %v", slot.Key, p.Obstacle)
	}
	p.provideTable(t, true)
	find := p.engine().Store().Table
	if p.session != nil { // which has the rows of an open transaction, as a guard will
		find = p.session.Table
	}
	if stored, err := find(slot.Name); err == nil {
		view.Counts[slot] = len(stored.Rows)
	}
}

var positionSuffix = lazy.Regexp(seal.PositionSuffix)

// readSystem gives a variant the system variables that its pieces read.
func (p *pass) readSystem(s engine.Session, v *bind.Variant) {
	for _, piece := range v.Pieces() {
		piece.Node.Walk(func(node *syntax.Node) bool {
			name := bind.SystemVariable(node)
			p.run.CountsRows = p.run.CountsRows || name == "row_count"
			handled, ofError := s.Handling(), strings.HasPrefix(name, "error.")
			switch {
			case !bind.IsRehearsed(name) || ofError && handled != nil && p.survey != nil:
			case name == "project_id" && p.Suite.Project == "" && len(p.Case.Case.Live) > 0: // only BigQuery knows it
			default:
				read, _ := s.SystemVariable(name) // an unknown one fails when it is analyzed
				if ofError && handled != nil {
					v.Caught = p.origins[handled].at.String()
				}
				if name == "error.message" && handled != nil { // the run has its own message, but not this position
					read = value.NewString(positionSuffix().FindString(read.Str()))
				}
				v.System.Set(name, read)
			}
			return node.Kind != syntax.Script
		})
	}
}
