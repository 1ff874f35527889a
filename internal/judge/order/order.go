// Package order finds the passes that lean on an order of rows which BigQuery does not promise.
//
// Start at Run, and at Settle for a program that is to run elsewhere. The evidence is always a verdict: the engine replays
// a script in other orders where it met such rows (see engine.Recording), and a pass that then fails is a finding.
// If it has several constructs of that kind, the case is generated again with marks, to tell which one it is.
package order

import (
	"context"
	"slices"

	"github.com/bqproof/bqproof/generator"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/run/pipeline"
	"github.com/bqproof/bqproof/internal/run/report"
	"github.com/bqproof/bqproof/internal/run/runner"
	"github.com/bqproof/bqproof/internal/sql/probe"
)

// findings are the passes that lean on an order.
type findings = map[suite.VerdictID]generator.OrderFinding

// Run is Program.Run on the embedded engine, with the findings in the verdicts.
func Run(ctx context.Context, local runner.Backend, program *pipeline.Program) (*report.Report, error) {
	verdicts, found, err := find(ctx, local, program)
	if err != nil {
		return nil, err
	}
	verdicts.Amend(found)
	return verdicts, nil
}

// firstTrials are those that show whether any verdict depends on an order.
var firstTrials = runner.Trials{Wanted: true}

// Early returns the pipeline.Options.Early for a program that Run is to run on the backend.
func Early(local *runner.Ahead) func(runner.Job) {
	return func(job runner.Job) {
		job.Trials = firstTrials
		local.Begin(job)
	}
}

// Settle returns a program for BigQuery whose scripts report the findings themselves. To learn them, it runs on the embedded
// engine the cases that may reach a construct to which order matters.
func Settle(ctx context.Context, local runner.Backend, program *pipeline.Program) (*pipeline.Program, error) {
	suspects := suspects(program.Suites)
	if len(suspects) == 0 {
		return program, nil
	}
	embedded, err := program.Embedded(suspects, local.Slots())
	if err != nil {
		return nil, err
	}
	_, found, err := find(ctx, local, embedded)
	if err != nil || len(found) == 0 {
		return program, err
	}
	return program.WithFindings(found)
}

func find(ctx context.Context, local runner.Backend, program *pipeline.Program) (*report.Report, findings, error) {
	s := &search{backend: local, cases: casesOf(program.Suites)}
	verdicts, failing, err := s.try(ctx, program, firstTrials)
	if err != nil || len(failing) == 0 {
		return verdicts, nil, err
	}
	culprits, err := s.locate(ctx, program, failing)
	found := findings{}
	for id := range failing {
		c := s.cases[id]
		found[id] = generator.OrderFinding{Message: message(culprits[id], c), Fails: !c.suite.Lenient}
	}
	return verdicts, found, err
}

// failingOrders gives each verdict that passes, but not in every order, the first in which it fails.
type failingOrders map[suite.VerdictID]probe.Order

func only(suites []*suite.Suite, ids []suite.VerdictID) []*suite.Suite {
	wanted := map[suite.VerdictID]bool{}
	for _, id := range ids {
		wanted[id] = true
	}
	return suite.Select(suites, suite.Selection{Verdicts: wanted})
}

// suiteCase is a case with its suite.
type suiteCase struct {
	suite *suite.Suite
	*suite.Case
}

// casesOf returns the case of each verdict, but for those of checks.
func casesOf(suites []*suite.Suite) map[suite.VerdictID]suiteCase {
	cases := map[suite.VerdictID]suiteCase{}
	for _, s := range suites {
		for _, c := range s.Cases {
			for _, label := range (&suite.Suite{Cases: []*suite.Case{c}}).Verdicts() {
				cases[suite.VerdictID{Suite: s.Name, Name: label.Name}] = suiteCase{s, c}
			}
		}
	}
	return cases
}

// accepts reports whether the author has accepted that a step depends on an order. A step of 0 is any.
func (c suiteCase) accepts(step int) bool {
	if step > 0 {
		return c.Steps[step-1].Compare.OrderDependent
	}
	return c.Compare.OrderDependent || slices.ContainsFunc(c.Steps, func(step *suite.Step) bool { return step.Compare.OrderDependent })
}
