// Package runner submits generated scripts to a backend, and holds their reports to the manifest.
//
// Start at Run. It compares no rows, and knows nothing of suites.
package runner

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bqproof/bqproof/generator"
	"github.com/bqproof/bqproof/internal/report"
)

// A Backend runs scripts. It is safe for concurrent use.
type Backend interface {
	// Name is the value of --engine that chooses it.
	Name() string
	// Submit runs a script that was generated with NoRaise, and waits for it.
	Submit(ctx context.Context, sql string) (Reply, error)
}

// Reply is the outcome of a script that ran to its end.
type Reply struct {
	// Report is the JSON string that the script's last statement returned.
	Report string
	// Statements counts those that ran a query.
	Statements  int
	BytesBilled int64
}

// Run runs the scripts side by side, and returns their verdicts in the order of the manifest.
// Any error means that there is no verdict: a script failed, or did not report exactly what was due.
func Run(ctx context.Context, backend Backend, output *generator.Output) (*report.Report, error) {
	started := time.Now()
	parts := make([]*report.Report, len(output.Scripts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, script := range output.Scripts {
		group.Go(func() (err error) {
			parts[i], err = runScript(ctx, backend, script, output.Verdicts)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	whole, err := merge(output, parts)
	if err != nil {
		return nil, err
	}
	whole.Engine, whole.Seconds = backend.Name(), time.Since(started).Round(time.Millisecond).Seconds()
	return whole, nil
}

func runScript(ctx context.Context, backend Backend, script generator.Script, manifest []generator.Verdict) (*report.Report, error) {
	reply, err := backend.Submit(ctx, script.SQL)
	if err != nil {
		return nil, fmt.Errorf("the script did not finish: %w", err)
	}
	part, err := report.Parse(reply.Report)
	if err != nil {
		return nil, err
	}
	for i, index := range script.Due {
		due := manifest[index]
		if i == len(part.Cases) {
			return nil, fmt.Errorf("the report lacks %q", fullName(due))
		}
		verdict := &part.Cases[i]
		if verdict.Suite != due.Suite || verdict.Name != due.Name {
			return nil, fmt.Errorf("the report has %q where %q is due", verdict.FullName(), fullName(due))
		}
		verdict.File, verdict.Line, verdict.Key = due.Pos.File, due.Pos.Line, due.Key
	}
	if extra := part.Cases[len(script.Due):]; len(extra) > 0 {
		return nil, fmt.Errorf("the report has %q after all that is due", extra[0].FullName())
	}
	part.Statements, part.BytesBilled = reply.Statements, reply.BytesBilled
	return part, nil
}

func merge(output *generator.Output, parts []*report.Report) (*report.Report, error) {
	whole := &report.Report{Version: report.Version, Cases: make([]report.Verdict, len(output.Verdicts))}
	times := make([]int, len(output.Verdicts))
	for i, part := range parts {
		whole.Statements += part.Statements
		whole.BytesBilled += part.BytesBilled
		for j, index := range output.Scripts[i].Due {
			whole.Cases[index] = part.Cases[j]
			times[index]++
		}
	}
	for index, count := range times {
		if count != 1 {
			return nil, fmt.Errorf("%d scripts report %q", count, fullName(output.Verdicts[index]))
		}
	}
	whole.Totals = report.Count(whole.Cases)
	return whole, nil
}

func fullName(due generator.Verdict) string { return due.Suite + "/" + due.Name }
