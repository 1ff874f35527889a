package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bqproof/bqproof/generator"
)

type genFlags struct {
	suiteFlags
	options generator.Options
	out     string
	check   bool
}

func genCommand() *cobra.Command {
	flags := genFlags{options: generator.Options{Reach: generator.Warehouse}}
	cmd := &cobra.Command{
		Use:   "gen [PATH...]",
		Short: "Print the self-checking BigQuery script for suites",
		Long: `Gen prints one script that holds the fixtures, runs the SQL under test, and raises an error if a case fails.
Its checks and live cases read real tables. A PATH is a suite file or a folder. The default is "cases".`,
		Example: `  bqproof gen cases | bq query
  bqproof gen --procedure tests.run_all --out procedures
  bqproof gen --procedure tests.run_all --out procedures --check`,
		RunE: flags.run,
	}
	flags.register(cmd.Flags())
	cmd.Flags().StringVar(&flags.options.Procedure, "procedure", "", "print a CREATE PROCEDURE for `DATASET.NAME` instead")
	cmd.Flags().BoolVar(&flags.options.NoRaise, "no-raise", false, "make the script return its report even when cases fail")
	cmd.Flags().StringVar(&flags.out, "out", "", "write files into `DIR`, in several parts if need be")
	cmd.Flags().BoolVar(&flags.check, "check", false, "with --out, write nothing, and fail if the files are stale")
	return cmd
}

func (f *genFlags) run(cmd *cobra.Command, paths []string) error {
	if f.check && f.out == "" {
		return errors.New("--check needs --out DIR")
	}
	_, output, err := f.generate(paths, f.options)
	if err != nil {
		return err
	}
	printProblems(cmd.ErrOrStderr(), output.Warnings, "warning: ")
	scripts := texts(output.Scripts)
	if f.out != "" {
		return f.save(cmd, scripts)
	}
	if len(scripts) != 1 {
		return fmt.Errorf("these suites need %d scripts to stay under BigQuery's limit on size; use --out DIR, or select fewer", len(scripts))
	}
	if _, err := io.WriteString(cmd.OutOrStdout(), scripts[0]); err != nil {
		return &exitError{exitNoVerdict, err}
	}
	return nil
}

// maxScriptBytes is BigQuery's limit on the text of a job.
const maxScriptBytes = 1_000_000

// texts returns what to hand to bq, one job each. The statements that create procedures share one, as far as they fit.
func texts(scripts []generator.Script) (texts []string) {
	for _, script := range scripts {
		last := len(texts) - 1
		switch {
		case script.Name == "":
			texts = append(texts, script.SQL)
		case last >= 0 && len(texts[last])+len(script.SQL) < maxScriptBytes:
			texts[last] += "\n" + script.SQL
		default:
			texts = append(texts, scriptOpening+"\n"+script.SQL)
		}
	}
	return texts
}

func (f *genFlags) save(cmd *cobra.Command, scripts []string) error {
	folder := scriptFolder{path: f.out, stem: cmp.Or(f.options.Procedure, "bqproof")}
	changed, obsolete, err := folder.compare(scripts)
	if err != nil {
		return err
	}
	var stale []string
	for _, file := range changed {
		stale = append(stale, filepath.Join(f.out, file.name))
	}
	for _, name := range obsolete {
		stale = append(stale, filepath.Join(f.out, name))
	}
	if f.check && len(stale) > 0 {
		return &exitError{exitFailed, fmt.Errorf("stale: %s; run this again without --check", strings.Join(stale, ", "))}
	} else if f.check {
		return nil
	}
	if err := replaceFiles(f.out, changed, obsolete); err != nil {
		return &exitError{exitNoVerdict, err}
	}
	for i, path := range stale {
		if i < len(changed) {
			cmd.PrintErrln("wrote", path)
		} else {
			cmd.PrintErrln("removed", path)
		}
	}
	return nil
}
