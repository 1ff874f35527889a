package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/bqproof/bqproof/generator"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/runner"
	"github.com/bqproof/bqproof/internal/warehouse"
)

type runFlags struct {
	suiteFlags
	reportFlags
	warehouseFlags
	coverageFlags
	options generator.Options
	engine  string
	live    bool
	jobs    int
}

func runCommand() *cobra.Command {
	flags := runFlags{engine: "local", options: generator.Options{NoRaise: true}}
	cmd := &cobra.Command{
		Use:   "run [PATH...]",
		Short: "Run suites and report their verdicts",
		Long: `Run generates the script for the suites, executes it on the embedded engine or in BigQuery, and reports.
A PATH is a suite file, or a folder to search for *.test.yaml. The default is "cases".`,
		Example: `  bqproof run
  bqproof run cases/orders.test.yaml --run 'refund'
  bqproof run --format json --report junit=results.xml
  bqproof run --coverage --report lcov=lcov.info
  bqproof run --engine bigquery --project acme-dev`,
		RunE: flags.run,
	}
	flags.suiteFlags.register(cmd.Flags())
	flags.reportFlags.register(cmd)
	flags.warehouseFlags.register(cmd.Flags())
	flags.coverageFlags.register(cmd.Flags())
	registerHistory(cmd.Flags(), &flags.options)
	cmd.Flags().Var(choiceFlag(&flags.engine, "local", "bigquery"), "engine", "where to execute the script")
	cmd.Flags().BoolVar(&flags.live, "live", false, "in BigQuery, let checks and live cases read real tables, as --only checks does")
	cmd.Flags().Uint64Var(&flags.options.Shuffle, "shuffle", 0, "permute each fixture's rows by this `SEED`, to find SQL that depends on their order")
	registerJobs(cmd.Flags(), &flags.jobs)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, paths []string) error {
	started := time.Now()
	switch {
	case f.engine != "local" && f.wantsCoverage():
		return errors.New("coverage is measured on the embedded engine only; leave out --engine")
	case f.engine == "local" && (f.live || cmd.Flags().Changed("endpoint") || f.options.History != ""):
		return errors.New("--history, --live and --endpoint need --engine bigquery")
	case f.engine == "local":
		f.options.Reach = generator.Fixtures
	case f.live || f.only == "checks":
		f.options.Reach = generator.Warehouse
	default:
		f.options.Reach = generator.Sealed
	}
	var workers *runner.Workers
	if f.engine == "local" {
		workers = runner.StartWorkers(f.jobs)
		defer workers.Close()
	}
	if workers != nil || cmd.Flags().Changed("jobs") {
		f.options.Parts = f.jobs
	}
	suites, output, err := f.generate(paths, f.options)
	if err != nil {
		return err
	}
	runOn := func(ctx context.Context, backend runner.Backend) error {
		verdicts, err := runner.Run(ctx, backend, output)
		if err != nil {
			return noVerdict(err)
		}
		verdicts.Took(started)
		return f.finish(ctx, cmd, backend, suites, verdicts)
	}
	if f.engine == "bigquery" {
		return f.use(cmd, suites, func(ctx context.Context, client *warehouse.Client) error {
			if err := guardCost(ctx, cmd, client, output.Checks, ""); err != nil {
				return err
			}
			return runOn(ctx, runner.BigQuery{Client: client})
		})
	}
	libraries, err := suite.ReadLibraries(suites)
	if err != nil {
		return err
	}
	ctx, stop := f.bounded(cmd)
	defer stop()
	workers.Local.Libraries = libraries
	return runOn(ctx, workers)
}
