package cli

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/bqproof/bqproof/generator"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/report"
	"github.com/bqproof/bqproof/internal/runner"
)

type runFlags struct {
	suiteFlags
	reportFlags
	engine string
}

func runCommand() *cobra.Command {
	flags := runFlags{engine: "local"}
	cmd := &cobra.Command{
		Use:   "run [PATH...]",
		Short: "Run suites and report their verdicts",
		Long: `Run generates the script for the suites, executes it, and reports.
A PATH is a suite file, or a folder to search for *.test.yaml. The default is "cases".`,
		Example: `  bqproof run
  bqproof run cases/orders.test.yaml --run 'refund'
  bqproof run --format json --report junit=results.xml`,
		RunE: flags.run,
	}
	flags.suiteFlags.register(cmd.Flags())
	flags.reportFlags.register(cmd)
	cmd.Flags().Var(choiceFlag(&flags.engine, "local"), "engine", "where to execute the script")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, paths []string) error {
	started := time.Now()
	suites, output, err := f.generate(paths, generator.Options{Reach: generator.Fixtures, NoRaise: true})
	if err != nil {
		return err
	}
	libraries, err := readLibraries(suites)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	verdicts, err := runner.Run(ctx, runner.Local{Libraries: libraries}, output)
	if err != nil {
		return noVerdict(err)
	}
	verdicts.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	return f.conclude(cmd, verdicts, f.failOn)
}

// readLibraries returns the source of the suites' JavaScript libraries by URL.
func readLibraries(suites []*suite.Suite) (map[string]string, error) {
	var problems suite.Problems
	byURL, byPath := map[string]string{}, map[string]string{}
	for _, each := range suites {
		for url, path := range each.Libraries {
			if _, known := byPath[path]; !known {
				source, found := suite.ReadText(path, each.Pos)
				byPath[path], problems = source, append(problems, found...)
			}
			if earlier, known := byURL[url]; known && earlier != byPath[path] {
				problems.Addf(each.Pos, "library %s is %s here, but another suite gives it other contents; run the two apart", url, path)
			}
			byURL[url] = byPath[path]
		}
	}
	return byURL, problems.Err()
}

// reportFlags say where a report goes, and in which formats.
type reportFlags struct {
	format  string
	files   []reportFile
	verbose bool
}

type reportFile struct{ format, path string }

func (f *reportFlags) register(cmd *cobra.Command) {
	formats := slices.Sorted(maps.Keys(report.Formats()))
	f.format = "text"
	cmd.Flags().Var(choiceFlag(&f.format, formats...), "format", "the format of standard output")
	cmd.Flags().Var(parsedFlag{placeholder: "FORMAT=FILE", parse: func(assignment string) error {
		format, path, _ := strings.Cut(assignment, "=")
		if path == "" {
			return errors.New("it takes FORMAT=FILE, such as junit=results.xml")
		}
		f.files = append(f.files, reportFile{format, path})
		return checkChoice(format, formats...)
	}}, "report", "also write the report to a file (repeatable)")
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "list the verdicts that pass, too")
}

// conclude prints and saves a report, and gives the exit status that it calls for.
func (f *reportFlags) conclude(cmd *cobra.Command, verdicts *report.Report, failOn report.FailOn) error {
	options := report.Options{FailOn: failOn, Verbose: f.verbose}
	err := report.Formats()[f.format](cmd.OutOrStdout(), verdicts, options)
	for _, file := range f.files {
		err = errors.Join(err, file.save(verdicts, options))
	}
	switch outcome := verdicts.Outcome(failOn); {
	case outcome == report.Red:
		return &exitError{exitFailed, err}
	case err != nil:
		return &exitError{exitNoVerdict, err}
	case outcome == report.Green:
		return nil
	case verdicts.Unsupported > 0:
		return noVerdict(fmt.Errorf("%d unsupported", verdicts.Unsupported))
	}
	return noVerdict(errors.New("everything was skipped"))
}

func (f reportFile) save(verdicts *report.Report, options report.Options) error {
	var content bytes.Buffer
	err := report.Formats()[f.format](&content, verdicts, options)
	if err == nil {
		err = writeFile(f.path, content.String())
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", f.path, err)
	}
	return nil
}
