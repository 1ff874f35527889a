package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/bqproof/bqproof/generator/suite"
)

func jsonSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "json-schema [suite|project]",
		Short: "Print the JSON Schema of suite files, or of " + suite.ProjectFile,
		Long: `Json-schema prints a JSON Schema, with which an editor completes and checks keys. The default is that of suite files.
An editor with the YAML language server finds it by a first line such as
  # yaml-language-server: $schema=../.bqproof/suite.schema.json`,
		Example: `  bqproof json-schema > .bqproof/suite.schema.json
  bqproof json-schema project > .bqproof/project.schema.json`,
		ValidArgs: suite.JSONSchemaKinds(),
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), suite.JSONSchema(slices.Concat(args, suite.JSONSchemaKinds())[0]))
			return err
		},
	}
}
