package jobs

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	bq "google.golang.org/api/bigquery/v2"

	"github.com/bqproof/bqproof/internal/engine"
	"github.com/bqproof/bqproof/internal/server/wire"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/sqlerr"
)

// The bounds on the jobs that a store remembers. Past one, the oldest are forgotten.
const (
	maxKept      = 10_000 // and as many children of each
	maxKeptBytes = 256 << 20
)

const maxRunning = 100

// Store holds the jobs of a server. Set its fields before the first job.
type Store struct {
	// Bound derives the context of each job. Its cause becomes the job's error, and it is released before the job is done.
	Bound func(context.Context) (context.Context, context.CancelFunc)
	// KeptBytes is about the most that the results of finished jobs may take.
	KeptBytes int64

	// lifetime ends the jobs, which outlive the requests that start them.
	lifetime context.Context
	mutex    sync.Mutex
	byID     map[ID]*Job
	running  map[*Job]bool
	finished queue
}

// NewStore returns a store whose jobs are cancelled when ctx ends.
func NewStore(ctx context.Context) *Store {
	return &Store{Bound: context.WithCancel, KeptBytes: maxKeptBytes, lifetime: ctx, byID: map[ID]*Job{}, running: map[*Job]bool{}}
}

// Start starts a job. If its ID is taken, it returns the earlier job beside the error.
// A dry run has ended when it is returned, its failure is the error, and it is not remembered.
func (s *Store) Start(spec Spec) (*Job, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(s.lifetime)
	started := &Job{Spec: spec, created: time.Now(), cancel: cancel, done: make(chan struct{})}
	if earlier, err := s.begin(started); err != nil {
		cancel(nil)
		return earlier, err
	}
	if !spec.Configuration.DryRun {
		go func() {
			growStack(0)
			s.run(ctx, started)
		}()
		return started, nil
	}
	s.run(ctx, started)
	if started.err != nil {
		return nil, started.err
	}
	return started, nil
}

// growStack gives a new goroutine the stack that the analyzer needs, while there is next to nothing on it to copy.
//
//go:noinline
func growStack(index int) byte {
	var room [56 << 10]byte
	return room[index]
}

func (s *Store) begin(next *Job) (earlier *Job, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.running) >= maxRunning {
		return nil, wire.Errorf(http.StatusForbidden, "rateLimitExceeded", "Exceeded rate limits: %d jobs are running", maxRunning)
	}
	if !next.Configuration.DryRun {
		if earlier := s.byID[next.ID]; earlier != nil {
			return earlier, wire.Errorf(http.StatusConflict, engine.Duplicate, "Already Exists: Job %s", earlier.fullID())
		}
		s.byID[next.ID] = next
	}
	s.running[next] = true
	return nil, nil
}

func (s *Store) run(ctx context.Context, job *Job) {
	job.finish(s.work(ctx, job))
	job.cancel(nil)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.running, job)
	job.bytes += job.children.bytes
	close(job.done)
	if !job.Configuration.DryRun {
		s.forget(s.finished.push(job, s.KeptBytes)...)
	}
}

// work does a job's work within its limits on time.
func (s *Store) work(ctx context.Context, job *Job) (outcome Outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = sqlerr.Internalf("%v", cause)
		}
	}()
	ctx, release := s.Bound(ctx)
	defer release()
	if millis := job.Configuration.JobTimeoutMs; millis > 0 {
		ctx, release = context.WithTimeout(ctx, time.Duration(min(millis, 24*time.Hour.Milliseconds()))*time.Millisecond)
		defer release()
	}
	if outcome, err = job.Work(ctx, job); err != nil {
		return outcome, cmp.Or(context.Cause(ctx), err)
	}
	return outcome, nil
}

// StopAll fails every job that is running.
func (s *Store) StopAll(cause error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for job := range s.running {
		job.cancel(cause)
	}
}

// AddChild records a statement of a running script, which began at some time and has just ended.
func (s *Store) AddChild(parent *Job, configuration *bq.JobConfiguration, began time.Time, outcome Outcome, err error) {
	spec := Spec{Location: parent.Location, Session: parent.Session, Configuration: configuration}
	child := &Job{Spec: spec, parent: parent, created: began, done: make(chan struct{}), cancel: func(error) {}}
	child.finish(outcome, err)
	close(child.done)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	child.ID = ID{parent.Project, fmt.Sprintf("script_%s_%d", parent.Job, parent.childCount)}
	// Clients put children in order by their times in milliseconds, so no two may share one.
	if earlier := parent.children.jobs; len(earlier) > 0 {
		child.created = later(child.created, earlier[len(earlier)-1].created.Add(time.Millisecond))
	}
	child.ended = later(child.ended, child.created)
	parent.childCount++
	s.byID[child.ID] = child
	s.forget(parent.children.push(child, s.KeptBytes)...)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (s *Store) forget(jobs ...*Job) {
	for _, old := range jobs {
		if s.byID[old.ID] != old {
			continue // It was deleted.
		}
		delete(s.byID, old.ID)
		if release := old.outcome.Release; release != nil {
			release()
		}
		s.forget(old.children.jobs...)
	}
}

// Delete forgets a job that has ended, with its children.
func (s *Store) Delete(job *Job) error {
	if !job.IsDone() {
		return wire.Invalid("Job %s cannot be deleted, since it is still running", job.fullID())
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.forget(job)
	return nil
}

// Find returns a job, which must be in the location unless that is empty.
func (s *Store) Find(id ID, location string) (*Job, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if found := s.byID[id]; found != nil && (location == "" || strings.EqualFold(location, found.Location)) {
		return found, nil
	}
	absent := Spec{ID: id, Location: cmp.Or(location, catalog.DefaultLocation)}
	return nil, wire.Errorf(http.StatusNotFound, engine.NotFound, "Not found: Job %s", absent.fullID())
}

// List returns the children of a job or, if parent is empty, the jobs that have no parent. The newest is first.
func (s *Store) List(project, parent string) []*Job {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var jobs []*Job
	if script := s.byID[ID{project, parent}]; script != nil {
		jobs = slices.DeleteFunc(slices.Clone(script.children.jobs), func(child *Job) bool { return s.byID[child.ID] != child })
	} else if parent == "" {
		for _, each := range s.byID {
			if each.Project == project && each.parent == nil {
				jobs = append(jobs, each)
			}
		}
	}
	slices.SortFunc(jobs, func(a, b *Job) int { return b.created.Compare(a.created) })
	return jobs
}

// A queue holds finished jobs, oldest first.
type queue struct {
	jobs  []*Job
	bytes int64
}

// push adds a job, and returns those that no longer fit. The newest always stays.
func (q *queue) push(finished *Job, maxBytes int64) (dropped []*Job) {
	q.jobs, q.bytes = append(q.jobs, finished), q.bytes+finished.bytes
	for len(q.jobs) > maxKept || q.bytes > maxBytes && len(q.jobs) > 1 {
		dropped, q.bytes = append(dropped, q.jobs[0]), q.bytes-q.jobs[0].bytes
		q.jobs[0], q.jobs = nil, q.jobs[1:]
	}
	return dropped
}
