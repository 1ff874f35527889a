package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bqproof/bqproof/internal/run/report"
)

// reportFlags say where a report goes, and in which formats.
type reportFlags struct {
	format  string
	files   []reportFile
	verbose bool
}

type reportFile struct {
	format, path string
	// mode is that of the earlier report, if there was one.
	mode fs.FileMode
}

var inputEndings = []string{".yaml", ".yml", ".sql", ".sqlx", ".tmpl", ".csv", ".tsv", ".parquet", ".avro"}

func parseReportFile(assignment string) (reportFile, error) {
	format, path, _ := strings.Cut(assignment, "=")
	if path == "" {
		return reportFile{}, errors.New("it takes FORMAT=FILE, such as junit=results.xml")
	}
	if slices.Contains(inputEndings, strings.ToLower(filepath.Ext(path))) {
		return reportFile{}, fmt.Errorf("a report would replace %s, which is named like a suite, SQL or data", path)
	}
	return reportFile{format: format, path: path}, nil
}

// register offers every format but those that the command has nothing to fill with.
func (f *reportFlags) register(cmd *cobra.Command, without ...string) {
	formats := slices.Sorted(maps.Keys(report.Formats()))
	f.offer(cmd, slices.DeleteFunc(formats, func(name string) bool { return slices.Contains(without, name) }))
}

func (f *reportFlags) offer(cmd *cobra.Command, formats []string) {
	f.format = "text"
	cmd.Flags().Var(choiceFlag(&f.format, formats...), "format", "the format of standard output")
	cmd.Flags().Var(parsedFlag{placeholder: "FORMAT=FILE", parse: func(assignment string) error {
		file, err := parseReportFile(assignment)
		f.files = append(f.files, file)
		return cmp.Or(err, checkChoice(file.format, formats...))
	}}, "report", "also write the report to a file (repeatable)")
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "list the verdicts that pass, too")
	cmd.PreRun = func(*cobra.Command, []string) { f.withdraw() }
}

// publish prints a result and saves it, in the formats that the flags ask for.
func publish[T any, F ~func(io.Writer, T, report.Options) error](
	cmd *cobra.Command, flags *reportFlags, formats map[string]F, result T, failOn report.FailOn,
) error {
	options := report.Options{FailOn: failOn, Verbose: flags.verbose}
	onScreen := options
	onScreen.Colour = wantsColour(cmd.OutOrStdout())
	err := formats[flags.format](cmd.OutOrStdout(), result, onScreen)
	for _, file := range flags.files {
		err = errors.Join(err, file.save(func(w io.Writer) error { return formats[file.format](w, result, options) }))
	}
	return err
}

// conclude prints and saves a report, and gives the exit status that it calls for.
func (f *reportFlags) conclude(cmd *cobra.Command, verdicts *report.Report, failOn report.FailOn) error {
	err := publish(cmd, f, report.Formats(), verdicts, failOn)
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); f.format == "github" && path != "" {
		err = errors.Join(err, appendSummary(path, verdicts, report.Options{FailOn: failOn, Verbose: f.verbose}))
	}
	switch outcome := verdicts.Outcome(failOn); {
	case outcome == report.Red:
		return &exitError{exitFailed, err}
	case err != nil:
		return &exitError{exitNoVerdict, err}
	case outcome == report.Green:
		return nil
	case verdicts.Vet != nil:
		return noVerdict(errors.New("nothing could be checked"))
	case verdicts.Unsupported > 0:
		return noVerdict(fmt.Errorf("%d unsupported", verdicts.Unsupported))
	}
	return noVerdict(errors.New("everything was skipped"))
}

func (f reportFile) save(write func(io.Writer) error) error {
	var content bytes.Buffer
	err := write(&content)
	if err == nil {
		err = writeFile(f.path, content.String(), f.mode)
	}
	if err != nil && !errors.Is(err, errInterrupted) {
		return fmt.Errorf("cannot write %s: %w", f.path, err)
	}
	return err
}

// appendSummary adds to the summary of a GitHub Actions job, which other commands of the step may have begun.
func appendSummary(path string, verdicts *report.Report, options report.Options) error {
	summary, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(report.Formats()["markdown"](summary, verdicts, options), summary.Close())
}

// wants reports whether the report is to be written in a format anywhere.
func (f *reportFlags) wants(format string) bool {
	return f.format == format || slices.ContainsFunc(f.files, func(file reportFile) bool { return file.format == format })
}
