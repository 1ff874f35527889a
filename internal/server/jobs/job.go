// Package jobs runs the jobs of the REST API, of any kind, and remembers the recent ones.
//
// Start at Store.Start. What a kind of job does is the Work of its Spec.
package jobs

import (
	"context"
	"crypto/rand"
	"time"

	bq "google.golang.org/api/bigquery/v2"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/server/wire"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// ID names a job within its project.
type ID struct{ Project, Job string }

// NewID returns an ID that no job has.
func NewID(project string) ID { return ID{project, "job_" + rand.Text()} }

var idPattern = lazy.Regexp(`^[\w-]+$`)

func (id ID) check() error {
	if len(id.Job) > 1024 || !idPattern().MatchString(id.Job) {
		return wire.Invalid("Invalid job ID %q. Job IDs must be alphanumeric (plus underscores and dashes) "+
			"and must be at most 1024 characters long.", id.Job)
	}
	return nil
}

// Spec is a job that has yet to start.
type Spec struct {
	ID
	Location string
	// Configuration is as it was sent. The store acts on its DryRun and JobTimeoutMs.
	Configuration *bq.JobConfiguration
	Session       string // the ID of the session that it runs in, if any
	Work          Work
}

// Work is what a job does. It heeds the context, and a failure must leave no write half done.
type Work func(ctx context.Context, running *Job) (Outcome, error)

// Outcome is what a job has to show.
type Outcome struct {
	// Statistics are those of the job's kind. The times and the like are added.
	Statistics bq.JobStatistics
	// Columns and Rows are the result of a query.
	Columns []value.Field
	Rows    [][]value.Value
	// Destination is the table that a query wrote.
	Destination *bq.TableReference
	// Errors are those that did not stop the job by themselves, such as the bad records of a load.
	Errors []*bq.ErrorProto
	// Release is optional, and is called when the job is forgotten.
	Release func()
}

// Job is one that has started, or one statement of a script.
type Job struct {
	Spec
	created time.Time
	cancel  context.CancelCauseFunc
	parent  *Job

	// done is closed once the fields below are set. Only then may they be read.
	done    chan struct{}
	ended   time.Time
	outcome Outcome
	err     *wire.Error
	bytes   int64

	// These are guarded by the store's mutex.
	children   queue
	childCount int64
}

func (j *Job) finish(outcome Outcome, err error) {
	// jobBytes is about what a job takes without its text and rows.
	const jobBytes = 1 << 10
	j.ended, j.outcome, j.bytes, j.Work = time.Now(), outcome, jobBytes, nil
	if err != nil {
		j.err = wire.AsError(err)
	}
	j.bytes += int64(len(wire.OrEmpty(j.Configuration.Query).Query))
	for _, row := range outcome.Rows {
		j.bytes += wire.RowBytes(row)
	}
}

// IsDone reports whether the job has ended.
func (j *Job) IsDone() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// Wait returns when the job has ended, or the time is up.
func (j *Job) Wait(ctx context.Context, limit time.Duration) {
	ctx, stop := context.WithTimeout(ctx, limit)
	defer stop()
	select {
	case <-j.done:
	case <-ctx.Done():
	}
}

// Cancel asks the job to stop, unless it has ended.
func (j *Job) Cancel() { j.cancel(nil) }
