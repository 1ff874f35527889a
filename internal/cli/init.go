package cli

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bqproof/bqproof/generator/suite"
)

//go:embed starter
var starter embed.FS

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a small project that passes",
		Long: `Init writes a project file, some SQL, a suite that tests it, and JSON Schemas for your editor, by default into the working folder.
If any of those files exists, it writes nothing.`,
		Example: `  bqproof init && bqproof run
  bqproof init warehouse-tests`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := append(args, ".")[0]
			if err := createFiles(cmd, folder, starterFiles()); err != nil {
				return err
			}
			cmd.PrintErrln("Next: bqproof run", filepath.Join(folder, defaultSuiteFolder))
			return nil
		},
	}
}

func starterFiles() (files []file) {
	_ = fs.WalkDir(starter, "starter", func(path string, entry fs.DirEntry, _ error) error { // What is embedded can be read.
		if content, _ := starter.ReadFile(path); !entry.IsDir() {
			files = append(files, file{filepath.FromSlash(strings.TrimPrefix(path, "starter/")), string(content)})
		}
		return nil
	})
	for _, kind := range suite.JSONSchemaKinds() {
		files = append(files, file{filepath.Join(".bqproof", kind+".schema.json"), suite.JSONSchema(kind)})
	}
	return files
}

// createFiles writes files into a folder, unless any of them exists.
func createFiles(cmd *cobra.Command, folder string, files []file) error {
	for _, each := range files {
		if path := filepath.Join(folder, each.name); exists(path) {
			return fmt.Errorf("%s exists, so nothing was written", path)
		}
	}
	if err := replaceFiles(folder, files, nil); err != nil {
		return &exitError{exitNoVerdict, err}
	}
	for _, each := range files {
		cmd.PrintErrln("wrote", filepath.Join(folder, each.name))
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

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
