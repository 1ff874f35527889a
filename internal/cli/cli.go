// Package cli is the bqproof command: its flags, its wiring and its exit status.
//
// Start at Main. Each command has a file of its own.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/run/pipeline"
	"github.com/bqproof/bqproof/internal/run/report"
)

// The exit statuses.
const (
	exitGreen = iota
	exitFailed
	exitUsage
	exitNoVerdict
)

// An exitError ends the command with a status. Any other error is bad usage or a bad suite.
type exitError struct {
	status int
	cause  error // nil if the output has said it all
}

func (e *exitError) Error() string { return fmt.Sprint(e.cause) }
func (e *exitError) Unwrap() error { return e.cause }

func noVerdict(err error) error {
	return &exitError{exitNoVerdict, fmt.Errorf("no verdict: %w", err)}
}

// asNoVerdict, if it is deferred, turns a panic into an error. Main does not see those of other goroutines.
func asNoVerdict(err *error) {
	if bug := recover(); bug != nil {
		*err = &exitError{exitNoVerdict, fmt.Errorf("internal error: %v\n%s", bug, debug.Stack())}
	}
}

// Main runs a command line, without the program's name, and returns the exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	// Left alone, a panic would end with the status of a bad suite.
	defer func() {
		if bug := recover(); bug != nil {
			fmt.Fprintf(stderr, "bqproof: internal error: %v\n%s", bug, debug.Stack())
			status = exitNoVerdict
		}
	}()
	root := rootCommand()
	root.SetArgs(append([]string{}, args...))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteC()
	if _, hasStatus := errors.AsType[*exitError](err); err != nil && !hasStatus {
		withdrawNamedReports(cmd, args)
	}
	return explainError(stderr, err)
}

// explainError prints what a command's error, which may be nil, has to say, and returns its exit status.
func explainError(stderr io.Writer, err error) (status int) {
	if err == nil {
		return exitGreen
	}
	if _, empty := errors.AsType[*pipeline.EmptyError](err); empty {
		err = noVerdict(err)
	}
	status = exitUsage
	if exit, ok := errors.AsType[*exitError](err); ok {
		status, err = exit.status, exit.cause
	}
	if problems, ok := errors.AsType[suite.Problems](err); ok {
		printProblems(stderr, problems, "")
	} else if err != nil {
		fmt.Fprintln(stderr, "bqproof:", err)
	}
	return status
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "bqproof",
		Short: "Test BigQuery SQL from cases written in YAML",
		Long: `bqproof turns test cases written in YAML into one self-checking BigQuery script.
That same script also runs on an embedded engine, without an account.

Exit status:
  0  something ran, and nothing failed
  1  a case or check failed
  2  bad usage or a bad suite; nothing ran
  3  no verdict: the backend failed, nothing ran, or something is unsupported`,
		Example: `  bqproof init
  bqproof new sql/revenue.sql
  bqproof run cases
  bqproof gen cases | bq query`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.Flags().Bool("version", false, "print the version")
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(
		initCommand(), newCommand(), runCommand(), vetCommand(), mutateCommand(), diffCommand(), genCommand(), importCommand(),
		deployCommand(), callCommand(), historyCommand(), profileCommand(), schemaCommand(), captureCommand(), selftestCommand(),
		queryCommand(), serveCommand(), dbtCommand(), jsonSchemaCommand(), versionCommand(), workerCommand(),
	)
	addCompletions(root)
	return root
}

// printProblems keeps each problem to one line.
func printProblems(w io.Writer, problems suite.Problems, prefix string) {
	for _, problem := range problems.Sorted() {
		problem.Message = prefix + problem.Message
		fmt.Fprintln(w, report.Visible(problem.Error()))
	}
}

// interruptible returns a context that Ctrl-C ends. Only work that heeds it may run under it; a second Ctrl-C ends the process.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
