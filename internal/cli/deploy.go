package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/bqproof/bqproof/generator"
	"github.com/bqproof/bqproof/internal/warehouse"
)

type deployFlags struct {
	suiteFlags
	warehouseFlags
	procedure string
}

func deployCommand() *cobra.Command {
	var flags deployFlags
	cmd := &cobra.Command{
		Use:   "deploy --procedure DATASET.NAME [PATH...]",
		Short: "Create the suites as a stored procedure in BigQuery",
		Long: `Deploy creates or replaces NAME, which returns the report or raises an error, and NAME_run, which it calls.
The dataset must exist. The procedure's checks and live cases read real tables.`,
		Example: `  bqproof deploy --procedure tests.run_all cases
  bqproof call tests.run_all`,
		RunE: flags.run,
	}
	flags.suiteFlags.register(cmd.Flags())
	flags.warehouseFlags.register(cmd.Flags())
	cmd.Flags().StringVar(&flags.procedure, "procedure", "", "the `DATASET.NAME` to create")
	return cmd
}

func (f *deployFlags) run(cmd *cobra.Command, paths []string) error {
	if f.procedure == "" {
		return errors.New("deploy needs --procedure DATASET.NAME")
	}
	suites, output, err := f.generate(paths, generator.Options{Reach: generator.Warehouse, Procedure: f.procedure})
	if err != nil {
		return err
	}
	printProblems(cmd.ErrOrStderr(), output.Warnings, "warning: ")
	return f.use(cmd, suites, func(ctx context.Context, client *warehouse.Client) error {
		for _, script := range output.Scripts {
			if _, err := client.Run(ctx, script.SQL); err != nil {
				return fmt.Errorf("cannot create %s: %w", script.Name, err)
			}
			cmd.Println("created", script.Name)
		}
		return nil
	})
}
