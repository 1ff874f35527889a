package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/author/scaffold"
	"github.com/bqproof/bqproof/internal/base/folders"
	"github.com/bqproof/bqproof/internal/base/memo"
)

type newFlags struct {
	suiteFlags
	out     string
	effort  effortFlag
	verbose bool
}

func newCommand() *cobra.Command {
	var flags newFlags
	cmd := &cobra.Command{
		Use:   "new FILE.sql|FOLDER|MODEL...",
		Short: "Write suites for SQL files or models, with inputs that it searches for",
		Long: `New searches for small inputs that take each branch of the SQL and expose each small fault in it, and writes them
as named cases. Types come from the project's schemas, or are guessed. It reports inputs that raise an error or lean on row order.
A draft fails until its expectations are filled in, by hand or with run --update. No file is ever overwritten.`,
		Example: `  bqproof new sql/revenue.sql
  bqproof new sql
  bqproof new sql/revenue.sql --out cases/finance/revenue.test.yaml
  bqproof new sql/revenue.sql --out -
  bqproof new stg_orders`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"sql", "sqlx", "tmpl"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              flags.run,
	}
	cmd.Flags().StringVar(&flags.out, "out", "",
		"write the one suite to `FILE`, or with - print it (default NAME.test.yaml in \"cases\", or else beside the SQL)")
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "list each probe and mutant for which no input was found")
	flags.effort.register(cmd.Flags())
	registerLoading(cmd.Flags(), &flags.load)
	return cmd
}

// A drafting is the making of one suite.
type drafting struct {
	subject, path string
	suite         *scaffold.Suite
	err           error
	done          chan struct{}
}

func (f *newFlags) run(cmd *cobra.Command, args []string) error {
	drafts, err := f.plan(args)
	if err != nil {
		return err
	}
	isOne := len(args) == 1 && !folders.IsFolder(args[0])
	if !isOne && f.out != "" {
		return errors.New("--out takes one file or model")
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	go f.draftAll(ctx, drafts)
	if isOne {
		<-drafts[0].done
		return f.saveOne(cmd, drafts[0])
	}
	return f.saveAll(ctx, cmd, drafts)
}

// plan gives each subject the path of its suite. Files of one name from different folders keep those folders.
func (f *newFlags) plan(args []string) (drafts []*drafting, err error) {
	subjects, err := scaffold.Subjects(args)
	if err != nil {
		return nil, err
	}
	paths, uses := make([]string, len(subjects)), map[string]int{}
	for i, subject := range subjects {
		paths[i] = defaultDraftPath(subject)
		uses[paths[i]]++
	}
	for i, subject := range subjects {
		path := paths[i]
		if folder := filepath.Dir(subject); uses[path] > 1 && filepath.IsLocal(folder) {
			path = filepath.Join(filepath.Dir(path), folder, filepath.Base(path))
		}
		if f.out != "" && f.out != "-" {
			path = f.out
		}
		drafts = append(drafts, &drafting{subject: subject, path: path, done: make(chan struct{})})
	}
	return drafts, nil
}

func (f *newFlags) draftAll(ctx context.Context, drafts []*drafting) {
	var checksOf memo.Map[string, []*suite.Check]
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, d := range drafts {
		folder := filepath.Dir(d.path)
		checks := checksOf.Get(suite.FindProject(folder), func() []*suite.Check { return scaffold.ProjectChecks(folder, f.load) })
		options := scaffold.Options{Load: f.load, Checks: checks, Effort: int64(f.effort)}
		group.Go(func() error {
			defer close(d.done)
			defer asNoVerdict(&d.err)
			if f.out != "-" && exists(d.path) {
				d.err = fmt.Errorf("%s %w, so nothing was written", d.path, errExists)
			} else if d.err = context.Cause(ctx); d.err == nil {
				d.suite, d.err = scaffold.New(ctx, d.subject, d.path, options)
			}
			return nil
		})
	}
}

var errExists = errors.New("exists")

func (f *newFlags) saveOne(cmd *cobra.Command, d *drafting) error {
	if errors.Is(d.err, errExists) {
		return fmt.Errorf("%w; name another with --out", d.err)
	}
	if d.err != nil {
		return d.err
	}
	f.tell(cmd, d)
	if f.out == "-" {
		_, err := io.WriteString(cmd.OutOrStdout(), d.suite.Text)
		return err
	}
	if err := d.save(cmd); err != nil {
		return err
	}
	cmd.PrintErrln("Next: read its inputs, then bqproof run --update", d.path)
	return nil
}

func (f *newFlags) tell(cmd *cobra.Command, d *drafting) {
	printProblems(cmd.ErrOrStderr(), d.suite.Warnings, "warning: the draft cannot run yet: ")
	cmd.PrintErr(d.suite.Remarks(f.verbose))
}

func (d *drafting) save(cmd *cobra.Command) error {
	return createFiles(cmd, filepath.Dir(d.path), []file{{name: filepath.Base(d.path), content: d.suite.Text}})
}

// saveAll goes on past a file that it cannot draft. One that has a suite already, or nothing to test, is no failure.
func (f *newFlags) saveAll(ctx context.Context, cmd *cobra.Command, drafts []*drafting) error {
	written, failed := 0, 0
	for i, d := range drafts {
		if <-d.done; ctx.Err() != nil {
			return noVerdict(context.Cause(ctx))
		}
		cmd.PrintErrf("[%d/%d] %s\n", i+1, len(drafts), d.subject)
		if d.err == nil {
			f.tell(cmd, d)
			d.err = d.save(cmd)
		}
		switch problems, areProblems := errors.AsType[suite.Problems](d.err); {
		case d.err == nil:
			written++
		case errors.Is(d.err, errExists) || scaffold.HasNothingToTest(d.err):
			cmd.PrintErrln("skipped:", d.err)
		case areProblems:
			printProblems(cmd.ErrOrStderr(), problems, "")
			failed++
		default:
			cmd.PrintErrln(d.err)
			failed++
		}
	}
	cmd.PrintErrf("Wrote suites for %d of %d. Next: read their inputs, then bqproof run --update\n", written, len(drafts))
	if failed > 0 {
		return &exitError{exitUsage, fmt.Errorf("%d could not be drafted", failed)}
	}
	return nil
}

// defaultDraftPath is where a plain run will find the suite, and where it has the settings of the SQL's own project.
func defaultDraftPath(sqlPath string) string {
	name, _, _ := strings.Cut(filepath.Base(sqlPath), ".sql")
	folder, apart := filepath.Dir(sqlPath), defaultSuiteFolder
	if project := suite.FindProject(folder); project != "" && !folders.SameFile(project, suite.FindProject(apart)) {
		apart = filepath.Join(filepath.Dir(project), defaultSuiteFolder)
	}
	goesApart := exists(apart) || scaffold.NeedsOwnFolder(sqlPath)
	if goesApart && !slices.Contains(strings.Split(filepath.ToSlash(folder), "/"), defaultSuiteFolder) {
		folder = apart
	}
	return filepath.Join(folder, name+".test.yaml")
}
