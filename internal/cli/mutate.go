package cli

import (
	"errors"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bqproof/bqproof/internal/author/remedy"
	"github.com/bqproof/bqproof/internal/author/scaffold"
	"github.com/bqproof/bqproof/internal/judge/mutate"
	"github.com/bqproof/bqproof/internal/run/pipeline"
	"github.com/bqproof/bqproof/internal/run/report"
	"github.com/bqproof/bqproof/internal/run/worker"
)

type mutateFlags struct {
	suiteFlags
	files    []string
	since    string
	format   string
	verbose  bool
	suggest  bool
	effort   effortFlag
	minScore threshold
	patience time.Duration
	jobs     int
	limits   caseLimits
}

func mutateCommand() *cobra.Command {
	flags := mutateFlags{suiteFlags: suiteFlags{only: "cases"}, format: "text"}
	cmd := &cobra.Command{
		Use:   "mutate [PATH...]",
		Short: "Find the faults in SQL that its cases would not notice",
		Long: `Mutate puts one small fault at a time into a copy of the SQL under test, and runs the cases that reach it
on the embedded engine. It lists each fault that they let pass. No file is changed.`,
		Example: `  bqproof mutate
  bqproof mutate cases/orders.test.yaml --min-score 90
  bqproof mutate --file sql/orders.sql --suggest
  bqproof mutate --since main --format json`,
		RunE: flags.run,
	}
	var shared pflag.FlagSet
	flags.register(&shared)
	for _, name := range []string{"run", "tag", "var", "from", "env", "project"} {
		cmd.Flags().AddFlag(shared.Lookup(name))
	}
	cmd.Flags().StringArrayVar(&flags.files, "file", nil, "mutate only the SQL in this file or folder (`PATH`); repeatable")
	cmd.Flags().StringVar(&flags.since, "since", "", "mutate only the lines that have changed since this git `REVISION`")
	cmd.Flags().BoolVar(&flags.suggest, "suggest", false, "search for a small case that kills each survivor, and print it")
	flags.effort.register(cmd.Flags())
	flags.limits.register(cmd.Flags())
	registerJobs(cmd.Flags(), &flags.jobs)
	cmd.Flags().Lookup("jobs").Usage = "run up to N mutants side by side (default: one for each processor, up to 8)"
	cmd.Flags().Var(choiceFlag(&flags.format, "text", "json"), "format", "the format of standard output")
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "list each mutant, even if it is killed or no case reaches it")
	cmd.Flags().DurationVar(&flags.patience, "patience", 0,
		"stop a mutant after this `TIME` (default: 3s, plus some ten times what all the cases take)")
	flags.minScore.register(cmd.Flags(), "min-score", "fail if fewer of the mutants are killed")
	return cmd
}

func (f *mutateFlags) check(cmd *cobra.Command) error {
	switch {
	case f.patience < 0:
		return errors.New("--patience takes a length of time such as 10s")
	case cmd.Flags().Changed("since") && f.since == "":
		return errors.New("--since takes a git revision such as main")
	case f.effort != 0 && !f.suggest:
		return errors.New("--effort goes with --suggest")
	case f.suggest && f.from != "":
		return errors.New("--suggest writes cases for suite files, so it does not go with --from; import the tests first")
	}
	return nil
}

func (f *mutateFlags) run(cmd *cobra.Command, paths []string) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	workers := worker.Start(f.jobs, f.limits.memory)
	defer workers.Close()
	program, err := f.generate(f.source(paths), pipeline.Options{CaseTime: f.limits.time})
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	folder := filepath.Dir(program.Suites[0].Pos.File)
	focus, err := mutate.NewFocus(ctx, f.files, f.since, folder)
	if err != nil {
		return err
	}
	result, err := mutate.Run(ctx, workers, program, mutate.Options{Focus: focus, Timeout: f.patience, Progress: func(mutants int) {
		cmd.PrintErrf("trying %s\n", english.Plural(mutants, "mutant", ""))
	}})
	if baseline, refused := errors.AsType[*mutate.BaselineError](err); refused && baseline.Verdicts.Outcome(report.FailOn{}) == report.Red {
		return &exitError{exitFailed, errors.Join(err, report.Formats()["text"](cmd.ErrOrStderr(), baseline.Verdicts, report.Options{}))}
	}
	if err == nil && f.suggest && result.Survived > 0 {
		cmd.PrintErrf("searching for cases that kill %s\n", english.Plural(result.Survived, "survivor", ""))
		checks := scaffold.ProjectChecks(folder, f.load)
		err = remedy.Suggest(ctx, workers, program, result.Mutants, remedy.Options{Load: f.load, Checks: checks, Effort: int64(f.effort)})
	}
	if err != nil {
		return noVerdict(err)
	}
	return f.print(cmd, result)
}

func (f *mutateFlags) print(cmd *cobra.Command, result *mutate.Result) (err error) {
	if f.format == "json" {
		err = report.WriteJSON(cmd.OutOrStdout(), result)
	} else {
		err = result.WriteText(cmd.OutOrStdout(), f.verbose)
	}
	switch {
	case err != nil:
		return &exitError{exitNoVerdict, err}
	case len(result.Mutants) == 0 && f.since != "":
		cmd.PrintErrf("no line with a mutant has changed since %s\n", f.since)
		return nil
	case len(result.Mutants) == 0 && f.files != nil:
		return noVerdict(errors.New("the SQL under test has nothing to mutate in " + english.WordSeries(f.files, "or")))
	case len(result.Mutants) == 0:
		return noVerdict(errors.New("the SQL under test has nothing to mutate"))
	}
	return f.minScore.check(result.Score())
}
