package server

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"

	bq "google.golang.org/api/bigquery/v2"

	"github.com/bqproof/bqproof/internal/engine"
	"github.com/bqproof/bqproof/internal/server/jobs"
	"github.com/bqproof/bqproof/internal/server/resource"
	"github.com/bqproof/bqproof/internal/server/wire"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/restjson"
)

// A queryJob runs a statement or a script.
type queryJob struct {
	request  engine.Request
	maxBytes int64 // 0 for no limit
	// infers is set for a dry run that has a parameterMode and no parameters, as a driver prepares a statement.
	infers bool
	// badParameter fails the job, which BigQuery creates all the same.
	badParameter error
	// firstSelect makes a script's result that of its first query, and not of its last statement.
	firstSelect bool
	// to is nil unless the result goes to a named table, which is then laid out so if it is new.
	to     *catalog.Destination
	layout resource.Layout
}

func (s *Server) takeQuery(job submission, r *bq.JobConfigurationQuery) (todo task, err error) {
	// The first four do nothing in GoogleSQL. A query need not be cached or queued.
	wire.Discard(&r.AllowLargeResults, &r.FlattenResults, &r.PreserveNulls, &r.MaximumBillingTier, &r.UseQueryCache)
	_, priorityErr := wire.OneOf("priority", &r.Priority, "INTERACTIVE", "BATCH")
	key, keyErr := wire.OneOf("keyResultStatement", &wire.OrEmpty(r.ScriptOptions).KeyResultStatement, "LAST", "FIRST_SELECT")
	q := &queryJob{maxBytes: wire.Take(&r.MaximumBytesBilled), firstSelect: key == "FIRST_SELECT"}
	q.request = engine.Request{Project: job.id.Project, JobID: job.id.Job, Location: job.location, DryRun: job.dryRun}
	if err := cmp.Or(priorityErr, keyErr, q.takeSQL(r), q.takeParameters(r), q.takeDestination(job, r)); err != nil {
		return todo, err
	}
	if dataset := resource.TakeDatasetName(&r.DefaultDataset); dataset.Dataset != "" {
		q.request.DefaultDataset = dataset.String()
	}
	if q.request.Connection, q.request.Settings, err = s.takeConnection(&r.CreateSession, &r.ConnectionProperties); err != nil {
		return todo, err
	}
	work := func(ctx context.Context, running *jobs.Job) (jobs.Outcome, error) { return s.runQuery(ctx, running, q) }
	return task{kind: "QUERY", about: s.subjectOf(q), connection: q.request.Connection, work: work}, nil
}

func (q *queryJob) takeSQL(r *bq.JobConfigurationQuery) error {
	q.request.SQL = wire.Take(&r.Query)
	firstLine, _, _ := strings.Cut(strings.TrimSpace(q.request.SQL), "\n")
	dialect, legacy := strings.ToLower(strings.TrimSpace(firstLine)), *wire.OrEmpty(wire.Take(&r.UseLegacySql))
	switch {
	case q.request.SQL == "":
		return wire.Missing("query")
	case dialect == "#legacysql" || legacy && dialect != "#standardsql":
		return wire.NotImplemented("legacy SQL")
	}
	return nil
}

func (q *queryJob) takeParameters(r *bq.JobConfigurationQuery) error {
	mode, err := wire.OneOf("parameterMode", &r.ParameterMode, "", "NAMED", "POSITIONAL")
	for i, parameter := range wire.Take(&r.QueryParameters) {
		t, v, err := restjson.ReadParameter(parameter)
		if err != nil {
			q.badParameter = wire.Invalid("Invalid query parameter %s: %v", cmp.Or(parameter.Name, strconv.Itoa(i+1)), err)
			return nil
		}
		if mode == "POSITIONAL" {
			parameter.Name = ""
		}
		q.request.Parameters = append(q.request.Parameters, engine.Parameter{Name: parameter.Name, Type: t, Value: v})
	}
	q.infers = q.request.DryRun && mode != "" && q.request.Parameters == nil
	return err
}

func (q *queryJob) takeDestination(job submission, r *bq.JobConfigurationQuery) (err error) {
	if q.layout, err = resource.TakeLayout(r.TimePartitioning, r.RangePartitioning, r.Clustering); err != nil {
		return err
	}
	fields := destinationFields{&r.DestinationTable, &r.CreateDisposition, &r.WriteDisposition, wire.Take(&r.SchemaUpdateOptions)}
	if r.DestinationTable == nil {
		if !q.layout.IsZero() || len(fields.updates) > 0 {
			return wire.Invalid("Partitioning, clustering and schema update options need a destination table")
		}
		wire.Discard(fields.create, fields.write) // An anonymous table is always new.
		return nil
	}
	to, err := job.takeDestination(fields, catalog.WriteEmpty)
	to.Update.Unchecked = true
	q.to = &to
	return err
}

// subjectOf returns a dataset that a query uses. It looks into the SQL only if the project has a dataset that could make it matter.
func (s *Server) subjectOf(q *queryJob) catalog.Name {
	switch request := q.request; {
	case q.to != nil:
		return q.to.Name
	case request.Location != "" || request.Connection != nil || !s.engine.Store().HasDatasetAbroad(request.Project):
	default:
		if estimate, err := s.estimate(context.Background(), q); err == nil && len(referencedTables(estimate)) > 0 {
			return referencedTables(estimate)[0]
		}
	}
	return catalog.SplitDatasetName(q.request.DefaultDataset).Or(catalog.Name{Project: q.request.Project})
}

// estimate makes a dry run.
func (s *Server) estimate(ctx context.Context, q *queryJob) (*engine.Result, error) {
	trial := q.request
	trial.DryRun = true
	return s.engine.Run(ctx, trial)
}

// admit refuses, before it has any effect, a query that would bill too much or that has no result for its destination.
func (s *Server) admit(ctx context.Context, q *queryJob) error {
	if q.to == nil && (q.maxBytes <= 0 || q.request.DryRun) {
		return nil
	}
	estimate, err := s.estimate(ctx, q)
	if err != nil && q.to == nil {
		estimate, err = &engine.Result{}, nil // A script may do much before the statement that fails.
	}
	switch {
	case err != nil:
		return err
	case q.to != nil && estimate.StatementType != "SELECT":
		return wire.Invalid("Cannot set destination table in jobs with %s statements", estimate.StatementType)
	case q.maxBytes > 0 && estimate.BytesProcessed > q.maxBytes && !q.request.DryRun:
		return wire.Errorf(http.StatusBadRequest, "bytesBilledLimitExceeded",
			"Query exceeded limit for bytes billed: %d. %d or higher required.", q.maxBytes, estimate.BytesProcessed)
	}
	return nil
}

func (s *Server) runQuery(ctx context.Context, running *jobs.Job, q *queryJob) (outcome jobs.Outcome, err error) {
	if q.badParameter != nil {
		return outcome, q.badParameter
	}
	if q.infers {
		q.request.Parameters = s.engine.InferParameters(ctx, q.request)
	}
	if err := s.admit(ctx, q); err != nil {
		return outcome, err
	}
	var first *engine.Result
	request := q.request
	request.OnStatement = func(statement engine.StatementResult) {
		if first == nil && q.firstSelect && statement.StatementType == "SELECT" && !statement.Expression && statement.Err == nil {
			first = &statement.Result
		}
		outcome.Statistics.Query = &bq.JobStatistics2{StatementType: "SCRIPT"}
		s.addChild(running, statement)
	}
	result, err := s.engine.Run(ctx, request)
	if err != nil {
		return outcome, err
	}
	if first != nil {
		result.Columns, result.Rows = first.Columns, first.Rows
	}
	outcome = queryOutcome(running.Spec, result)
	switch {
	case q.infers:
		outcome.Statistics.Query.UndeclaredQueryParameters = undeclared(request.Parameters)
	case request.DryRun:
	case q.to != nil:
		err = s.writeResult(ctx, q, result)
	default:
		s.keepResult(running.Spec, &outcome)
	}
	return outcome, err
}

func (s *Server) addChild(parent *jobs.Job, statement engine.StatementResult) {
	query := &bq.JobConfigurationQuery{UseLegacySql: new(false)}
	if len(statement.Stack) > 0 {
		query.Query = statement.Stack[0].Text
	}
	outcome := queryOutcome(parent.Spec, &statement.Result)
	outcome.Statistics.ScriptStatistics = scriptStatistics(statement)
	var err error
	if statement.Err != nil {
		err = statement.Err
	} else if !statement.Expression {
		s.keepResult(parent.Spec, &outcome)
	}
	configuration := &bq.JobConfiguration{JobType: "QUERY", Query: query, Labels: parent.Configuration.Labels}
	s.Jobs.AddChild(parent, configuration, statement.Start, outcome, err)
}
