package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bqproof/bqproof/internal/base/memory"
	"github.com/bqproof/bqproof/internal/cloud/deploy"
	"github.com/bqproof/bqproof/internal/cloud/warehouse"
	"github.com/bqproof/bqproof/internal/judge/order"
	"github.com/bqproof/bqproof/internal/run/pipeline"
	"github.com/bqproof/bqproof/internal/run/runner"
	"github.com/bqproof/bqproof/internal/run/worker"
)

// registerSchedule adds the flags that describe a scheduled query, for deploy and gen --terraform.
func registerSchedule(flags *pflag.FlagSet, schedule *deploy.Schedule) {
	flags.Var(parsedFlag{placeholder: "WHEN", parse: schedule.SetWhen}, "schedule",
		"call the procedure from a scheduled query, such as 'every 1 hours'")
	flags.StringVar(&schedule.ServiceAccount, "service-account", "", "run the scheduled query as `EMAIL`")
	flags.Var(parsedFlag{placeholder: "TOPIC", parse: schedule.SetTopic}, "pubsub-topic",
		"announce each scheduled run on projects/PROJECT/topics/TOPIC")
	flags.BoolVar(&schedule.NoFailureMail, "no-failure-mail", false, "send no mail when a scheduled run fails")
	flags.BoolVar(&schedule.WithCases, "with-cases", false, "schedule the cases too, and not only the checks")
}

func registerHistory(flags *pflag.FlagSet, options *pipeline.Options) {
	flags.StringVar(&options.Generator.History, "history", "", "keep each run's verdicts in `DATASET.TABLE`, which is created if need be")
}

// export generates the SQL that a script or procedure is to hold, and prints the warnings.
func (f *suiteFlags) export(cmd *cobra.Command, paths []string, options pipeline.Options, on deploy.Schedule) (*pipeline.Program, error) {
	if on.When == "" && on != (deploy.Schedule{}) {
		return nil, errors.New("--service-account, --pubsub-topic, --no-failure-mail and --with-cases need --schedule")
	}
	options, err := f.complete(options)
	if err != nil {
		return nil, err
	}
	program, err := on.Load(f.source(paths), options)
	if program != nil {
		printProblems(cmd.ErrOrStderr(), program.Warnings, "warning: ")
	}
	if errors.Is(err, deploy.ErrIdle) {
		return nil, noVerdict(err)
	}
	if err != nil {
		return nil, err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	workers := worker.Lazy(defaultJobs(), memory.DefaultLimit)
	defer workers.Close()
	if program, err = order.Settle(ctx, workers, program); err != nil {
		return nil, noVerdict(err)
	}
	cmd.PrintErrln(runner.Expect(program.Output, 1))
	return program, nil
}

// prepare prints what the program's checks would read, refuses too much, and settles where the client's jobs run.
func prepare(ctx context.Context, cmd *cobra.Command, client *warehouse.Client, program *pipeline.Program, on deploy.Schedule) error {
	cost, err := deploy.Price(ctx, client, program)
	if err != nil {
		return noVerdict(err)
	}
	if cost.Queries > 0 {
		cmd.PrintErrln(cost.Summary(on))
	}
	if err := cost.Refusals.Err(); err != nil {
		return &exitError{exitUsage, err}
	}
	printProblems(cmd.ErrOrStderr(), cost.Warnings, "warning: ")
	return deploy.Locate(ctx, client, program, cost)
}

// warner returns a function that prints a line as a warning.
func warner(cmd *cobra.Command) func(line string) {
	return func(line string) { cmd.PrintErrln("warning:", line) }
}
