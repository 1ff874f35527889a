package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/bqproof/bqproof/internal/cloud/warehouse"
	"github.com/bqproof/bqproof/internal/run/report"
)

const maxCapturedRows = 10_000

type captureFlags struct {
	projectFlags
	sample warehouse.Sample
	out    string
	force  bool
}

func captureCommand() *cobra.Command {
	var flags captureFlags
	cmd := &cobra.Command{
		Use:   "capture [PROJECT.]DATASET.TABLE",
		Short: "Sample a real table into a fixture",
		Long: `Capture prints some rows of a table as a JSON fixture. It refuses to read more than max_bytes_billed,
and --limit does not lessen what is read. Masked values are replaced inside BigQuery, and never leave it.`,
		Example: `  bqproof capture shop.orders --where "day = '2024-03-01'" --mask email,address.street --out cases/orders.json`,
		Args:    cobra.ExactArgs(1),
		RunE:    flags.run,
	}
	flags.register(cmd.Flags())
	cmd.Flags().IntVar(&flags.sample.Limit, "limit", 20, "fetch at most `N` rows")
	cmd.Flags().StringVar(&flags.sample.Where, "where", "", "fetch the rows that meet this `SQL` condition")
	cmd.Flags().Float64Var(&flags.sample.Percent, "percent", 0, "read about `N` percent of the table's blocks")
	cmd.Flags().StringSliceVar(&flags.sample.Columns, "columns", nil, "fetch only these `COLUMNS`")
	cmd.Flags().StringSliceVar(&flags.sample.Mask, "mask", nil, "replace the values of these `COLUMNS` or paths")
	cmd.Flags().StringVar(&flags.sample.Salt, "salt", "", "a secret `TEXT` that makes masks match between captures (default random)")
	cmd.Flags().StringVar(&flags.out, "out", "", "write `FILE`.json instead of printing")
	cmd.Flags().BoolVar(&flags.force, "force", false, "overwrite that file if it exists")
	return cmd
}

func (f *captureFlags) run(cmd *cobra.Command, args []string) (err error) {
	f.sample.Table, err = parseTableName(args[0])
	switch {
	case err != nil:
		return err
	case f.sample.Limit < 1 || f.sample.Limit > maxCapturedRows:
		return fmt.Errorf("--limit takes a number from 1 to %d", maxCapturedRows)
	case !(f.sample.Percent >= 0 && f.sample.Percent <= 100):
		return errors.New("--percent takes a number from 0 to 100")
	case f.out != "" && filepath.Ext(f.out) != ".json":
		return errors.New("--out takes a file that ends in .json")
	case f.out != "" && exists(f.out) && !f.force:
		return fmt.Errorf("%s exists, so nothing was written; use --force to overwrite it", f.out)
	}
	f.sample.Salt = cmp.Or(f.sample.Salt, rand.Text())
	return f.use(cmd, func(ctx context.Context, client *warehouse.Client) error {
		rows, err := client.Rows(ctx, f.sample)
		if err != nil {
			return err
		}
		if f.out == "" {
			_, err = io.WriteString(cmd.OutOrStdout(), report.JSONArray(rows))
		} else if err = writeFile(f.out, report.JSONArray(rows), 0); err == nil {
			cmd.PrintErrf("wrote %s to %s\n", english.Plural(len(rows), "row", ""), f.out)
		}
		return err
	})
}
