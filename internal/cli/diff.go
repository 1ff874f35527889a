package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/author/scaffold"
	"github.com/bqproof/bqproof/internal/base/folders"
	"github.com/bqproof/bqproof/internal/base/git"
	"github.com/bqproof/bqproof/internal/cloud/livediff"
	"github.com/bqproof/bqproof/internal/cloud/warehouse"
	"github.com/bqproof/bqproof/internal/run/report"
)

type diffFlags struct {
	warehouseFlags
	load               suite.Options
	engine, since, out string
	live, verbose      bool
	effort             effortFlag
}

func diffCommand() *cobra.Command {
	flags := diffFlags{engine: "local"}
	cmd := &cobra.Command{
		Use:   "diff [OLD.sql] NEW.sql",
		Short: "Search for an input on which two versions of some SQL differ",
		Long: `Diff searches for a small input on which two queries, scripts or files of definitions give different results.
It prints the input and both results, and a suite that holds the new version to the old one's result.
With one file, the old version is that file in git. Finding nothing is no proof.

Exit status: 1 if they differ, 0 if no difference was found, 3 if it cannot judge.`,
		Example: `  bqproof diff old.sql new.sql
  bqproof diff sql/revenue.sql
  bqproof diff sql/revenue.sql --since main --out cases/refactoring.test.yaml
  bqproof diff old.sql new.sql --engine bigquery --live --project acme-dev`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: cobra.FixedCompletions([]string{"sql", "tmpl"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              flags.run,
	}
	cmd.Flags().StringVar(&flags.since, "since", "", "with one file, take the old version from this git `REVISION` (default HEAD)")
	cmd.Flags().StringVar(&flags.out, "out", "", "save the suite as `FILE`, in place of printing it")
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "list each probe for which no input was found")
	cmd.Flags().Var(choiceFlag(&flags.engine, "local", "bigquery"), "engine", "where to compare; bigquery needs --live")
	cmd.Flags().BoolVar(&flags.live, "live", false, "in BigQuery, compare the two on the real tables")
	flags.effort.register(cmd.Flags())
	registerLoading(cmd.Flags(), &flags.load)
	registerPlace(cmd.Flags(), &flags.load)
	flags.register(cmd.Flags())
	return cmd
}

func (f *diffFlags) run(cmd *cobra.Command, args []string) error {
	if f.out == "-" { // as in new
		f.out = ""
	}
	switch {
	case f.live != (f.engine == "bigquery") || !f.live && cmd.Flags().Changed("endpoint"):
		return errors.New("to compare on real tables, give both --engine bigquery and --live")
	case f.live && f.out != "":
		return errors.New("--out does not go with --live")
	case len(args) == 2 && f.since != "":
		return errors.New("--since takes one file")
	case f.out != "" && exists(f.out):
		return fmt.Errorf("%s exists, so nothing was written", f.out)
	}
	old, changed, err := f.versions(cmd.Context(), args)
	if err != nil {
		return err
	}
	path := cmp.Or(f.out, printedSuitePath(changed.Path))
	if f.live {
		return f.compareLive(cmd, old, changed, path)
	}
	ctx, stop := f.bounded(cmd)
	defer stop()
	options := scaffold.Options{Load: f.load, Checks: scaffold.ProjectChecks(filepath.Dir(path), f.load), Effort: int64(f.effort)}
	comparison, err := scaffold.Diff(ctx, old, changed, path, options)
	if err != nil {
		return cannotJudge(err)
	}
	return f.tell(cmd, comparison)
}

func cannotJudge(err error) error {
	return &exitError{exitNoVerdict, fmt.Errorf("cannot judge: %w", err)}
}

func (f *diffFlags) versions(ctx context.Context, args []string) (old, changed scaffold.Version, err error) {
	for _, path := range args {
		if !exists(path) || folders.IsFolder(path) {
			return old, changed, fmt.Errorf("there is no file %s", path)
		}
	}
	last := args[len(args)-1]
	old, changed = scaffold.Version{Name: args[0], Path: args[0]}, scaffold.Version{Name: last, Path: last}
	if len(args) == 2 {
		return old, changed, nil
	}
	name := cmp.Or(f.since, "HEAD")
	revision, err := git.Open(ctx, filepath.Dir(last), name)
	if err != nil {
		return old, changed, err
	}
	saved, err := revision.Text(ctx, last)
	if err != nil {
		return old, changed, err
	}
	text, problems := suite.DecodeText(last, strings.NewReader(saved))
	old.Name, old.Text = last+" at "+name, &text
	return old, changed, problems.Err()
}

// printedSuitePath is in the working folder, unless the SQL belongs to another project.
func printedSuitePath(sqlPath string) string {
	const name = "diff.test.yaml"
	if project := suite.FindProject(filepath.Dir(sqlPath)); project != "" && !folders.SameFile(project, suite.FindProject(".")) {
		return filepath.Join(filepath.Dir(project), name)
	}
	return name
}

func (f *diffFlags) tell(cmd *cobra.Command, c *scaffold.Comparison) (err error) {
	text := c.Remarks(f.verbose)
	if f.out == "" {
		text += c.Suite
	} else if c.Suite != "" {
		err = createFiles(cmd, filepath.Dir(f.out), []file{{name: filepath.Base(f.out), content: text + c.Suite}})
	}
	_, printErr := io.WriteString(cmd.OutOrStdout(), text)
	for _, doubt := range c.Doubts {
		for line := range strings.Lines("bqproof: cannot judge: " + doubt) {
			cmd.PrintErrln(report.Visible(strings.TrimSuffix(line, "\n")))
		}
	}
	switch err = errors.Join(err, printErr); {
	case c.Differences != nil:
		return &exitError{exitFailed, err}
	case c.Doubts != nil || err != nil:
		return &exitError{exitNoVerdict, err}
	}
	return nil
}

func (f *diffFlags) compareLive(cmd *cobra.Command, old, changed scaffold.Version, path string) error {
	live, err := livediff.Plan(old, changed, path, f.load)
	if err != nil {
		return cannotJudge(err)
	}
	return f.use(cmd, []*suite.Suite{live.Suite}, func(ctx context.Context, client *warehouse.Client) error {
		outcome, err := livediff.Compare(ctx, client, live)
		if err != nil {
			return cannotJudge(err)
		}
		if _, err := io.WriteString(cmd.OutOrStdout(), outcome.Text(old.Name, changed.Name)); err != nil || !outcome.Differs() {
			return err
		}
		return &exitError{status: exitFailed}
	})
}
