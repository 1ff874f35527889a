// Package update works out the edits that make failing expectations hold the actual results.
//
// Start at Plan, which writes nothing. It reaches no verdict either: rows are lined up here only to keep an edit small,
// and an edit stands only once a run over the edited text has got past that expectation.
package update

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/bqproof/bqproof/generator"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/textedit"
	"github.com/bqproof/bqproof/internal/run/pipeline"
	"github.com/bqproof/bqproof/internal/run/report"
)

// Run runs a program, wherever the caller has chosen.
type Run func(*pipeline.Program) (*report.Report, error)

// Change is a file's bytes before and after.
type Change struct {
	Path, Before, After string
}

// Outcome is what Plan found.
type Outcome struct {
	Changes []Change
	// Updated counts the expectations that the changes rewrite.
	Updated int
	// Refusals say why the other failing expectations stay as they are.
	Refusals suite.Problems
}

// A failure is a verdict that failed in the first run. Its expectations have their places in the unedited files.
type failure struct {
	generator.Verdict
	fixes []fix
	// open is set while a run has still to show whether its fixes hold, and what fails after them.
	open bool
}

// A fix rewrites one expectation.
type fix struct {
	id    suite.ExpectationID
	file  *document
	edits []textedit.Edit
}

type planner struct {
	source  pipeline.Source
	options pipeline.Options
	run     Run
	// selected are the suites as the first run had them.
	selected []*suite.Suite

	failures  []*failure
	documents map[string]*document
	readers   map[string]int // of each data file, by its real path
	refusals  suite.Problems
}

// Plan runs the suites, and again over the edited text for as long as that brings further failures to light,
// since a case stops at its first.
func Plan(source pipeline.Source, options pipeline.Options, run Run) (*Outcome, error) {
	options.Generator.Whole, options.Generator.History = true, ""
	program, err := pipeline.Load(source, options)
	if err != nil {
		return nil, err
	}
	p := &planner{source: source, options: options, run: run, selected: program.Suites, documents: map[string]*document{}}
	verdicts, err := run(program)
	if err != nil {
		return nil, err
	}
	for i, verdict := range verdicts.Cases {
		if verdict.Status == report.Fail && len(program.Verdicts[i].Expectations) > 0 {
			p.failures = append(p.failures, &failure{Verdict: program.Verdicts[i], open: true})
		}
	}
	for p.advance(verdicts); verdicts != nil; p.advance(verdicts) {
		if verdicts, err = p.rerun(); err != nil {
			return nil, err
		}
	}

	outcome := &Outcome{Refusals: p.refusals}
	for _, f := range p.failures {
		outcome.Updated += len(f.fixes)
	}
	edits := p.edits()
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		file := p.documents[path]
		outcome.Changes = append(outcome.Changes, Change{path, file.raw, file.editedRaw(edits[path])})
	}
	return outcome, nil
}

func (p *planner) edits() map[string][]textedit.Edit {
	edits := map[string][]textedit.Edit{}
	for _, f := range p.failures {
		for _, each := range f.fixes {
			edits[each.file.path] = append(edits[each.file.path], each.edits...)
		}
	}
	return edits
}

// rerun runs the open failures over the edited text. It returns nil if there are none.
func (p *planner) rerun() (*report.Report, error) {
	open := map[suite.VerdictID]bool{}
	for _, f := range p.failures {
		if f.open {
			open[f.ID()] = true
		}
	}
	if len(open) == 0 {
		return nil, nil
	}
	source := p.source
	source.Selection.Verdicts, source.Shard = open, pipeline.Shard{}
	source.Options.Overlay = map[string]string{}
	for path, edits := range p.edits() {
		source.Options.Overlay[path] = textedit.Apply(p.documents[path].text, edits)
	}
	program, err := pipeline.Load(source, p.options)
	if problems, ok := errors.AsType[suite.Problems](err); ok && p.blame(problems) {
		return p.rerun()
	} else if err != nil {
		return nil, err
	}
	return p.run(program)
}

// blame gives up the fixes in the files that no longer load, and reports whether there were any.
func (p *planner) blame(problems suite.Problems) (found bool) {
	for _, problem := range problems {
		for _, f := range p.failures {
			if slices.ContainsFunc(f.fixes, func(each fix) bool { return each.file.path == problem.Pos.File }) {
				f.fixes, found = nil, true
				p.refuse(f, fmt.Errorf("%s would not load with the result in it: %s", problem.Pos.File, problem.Message))
			}
		}
	}
	return found
}

func (p *planner) refuse(f *failure, cause error) {
	f.open = false
	p.refusals.Addf(f.Pos, "%q is not updated: %v", f.Name, cause)
}

var errTooLarge = fmt.Errorf("its actual and expected rows come to more than %s of JSON", humanize.Bytes(generator.MaxWholeBytes))

// advance takes each open failure a step further by its verdict in a run, which may be nil.
func (p *planner) advance(run *report.Report) {
	if run == nil {
		return
	}
	byName := map[suite.VerdictID]report.Verdict{}
	for _, verdict := range run.Cases {
		byName[verdict.ID()] = verdict
	}
	// A verdict for which the report had no room waits for a run with fewer others.
	var waiting []*failure
	moved := false
	for _, f := range p.failures {
		switch verdict := byName[f.ID()]; {
		case !f.open:
			continue
		case verdict.Status.Passes():
			f.open = false
		case verdict.OrderDependent:
			f.fixes = nil
			p.refuse(f, errors.New(verdict.Message))
		case verdict.Status != report.Fail:
			f.fixes = nil
			p.refuse(f, fmt.Errorf("with the result written, it ends as %s: %s", verdict.Status, verdict.Message))
		case verdict.Message == "":
			waiting = append(waiting, f)
			continue
		default:
			if err := p.mend(f, verdict); err != nil {
				p.refuse(f, err)
			}
		}
		moved = true
	}
	if !moved && waiting != nil {
		waiting[0].fixes = nil
		p.refuse(waiting[0], errTooLarge)
	}
}

// mend adds the fix for the expectation at which a verdict failed.
func (p *planner) mend(f *failure, verdict report.Verdict) error {
	if verdict.Kind == suite.ExpectsNoChange {
		return fmt.Errorf("%s has changed, and is not listed under expect_tables", verdict.Table)
	}
	failed := f.Expectation(verdict.ExpectationID)
	if failed == nil || verdict.Missing == nil {
		return errors.New("what fails is not a comparison with written rows or a written value")
	}
	expectation := *failed
	if slices.ContainsFunc(f.fixes, func(each fix) bool { return each.id == expectation.ID }) {
		f.fixes = nil
		return errors.New("it would still fail: the result changes from run to run, or its file cannot hold it exactly")
	}
	if err := p.checkOwned(f, expectation); err != nil {
		return err
	}
	rows, err := readWhole(verdict, expectation)
	if err != nil {
		return err
	}
	file, err := p.document(expectation.Pos.File, expectation.Form == generator.FileRows)
	if err != nil {
		return err
	}
	edits, err := file.rewrite(expectation, rows)
	if err == nil {
		f.fixes = append(f.fixes, fix{expectation.ID, file, edits})
	}
	return err
}

func (p *planner) document(path string, isData bool) (file *document, err error) {
	file = p.documents[path]
	if file == nil {
		file, err = open(path, isData)
		p.documents[path] = file
	}
	return file, err
}

// sides is all the rows of a comparison. The expected ones are in the order in which they are written.
type sides struct{ expected, actual []*suite.Node }

func readWhole(verdict report.Verdict, expectation generator.Expectation) (rows sides, err error) {
	var whole *struct{ Actual, Expected []json.RawMessage }
	if err := json.Unmarshal(verdict.Member("whole"), &whole); err != nil {
		return rows, fmt.Errorf("the report lacks its rows: %w", err)
	} else if whole == nil {
		return rows, errTooLarge
	}
	var all []*suite.Node
	for _, encoded := range slices.Concat(whole.Expected, whole.Actual) {
		row, err := expectation.Decode(string(encoded))
		if err != nil {
			return rows, err
		}
		all = append(all, row)
	}
	return sides{all[:len(whole.Expected)], all[len(whole.Expected):]}, nil
}
