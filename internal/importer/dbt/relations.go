package dbt

import (
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/importer/common"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// Relations are the tables that a project reads, and those that it builds.
type Relations struct {
	Sources []Source
	// Built are the full names of its models, seeds and snapshots.
	Built []string
	// PythonModels are named as the project names them.
	PythonModels []string
}

// Source is one table of a source.
type Source struct {
	// Name is SOURCE.TABLE, as the project has it, and Table the full name in BigQuery, which may be a wildcard.
	Name, Table string
	Pos         suite.Pos
	// Columns are those that it lists. The type is empty where data_type does not tell it.
	Columns []suite.Column
}

// ReadRelations reads a manifest of the project in a folder.
func ReadRelations(root, manifest string) (*Relations, error) {
	p := &project{root: root}
	if err := common.ReadArtifact(manifest, &p.manifest); err != nil {
		return nil, err
	}
	relations := &Relations{}
	for _, each := range sorted(p.Nodes) {
		if slices.Contains([]string{"model", "seed", "snapshot"}, each.Kind) && !p.isEphemeral(each) {
			relations.Built = append(relations.Built, each.table())
		}
		if each.Language == "python" {
			relations.PythonModels = append(relations.PythonModels, each.Name)
		}
	}
	for _, each := range sorted(p.Sources) {
		pos := p.pos(each)
		relations.Sources = append(relations.Sources, Source{
			Name: each.Source + "." + each.Name, Table: strings.ReplaceAll(each.table(), "`", ""), Pos: pos,
			Columns: nestedColumns(common.Fields(each.Columns.at(pos)), "", pos),
		})
	}
	return relations, nil
}

var ga4Table = lazy.Regexp(`\.analytics_\d+\.(events|users|pseudonymous_users)_(intraday_|fresh_)?(\d{8}|\d*\*)$`)

// GA4Schema returns the columns of a table that is named as Google Analytics 4 names those of its export, and nil for any other.
func GA4Schema(table suite.Text) []suite.Column {
	if match := ga4Table().FindStringSubmatch(table.Value); match != nil {
		return suite.BuiltinSchema("ga4/"+match[1], table.Pos)
	}
	return nil
}

// nestedColumns returns the columns, or the fields of the struct whose dotted name and a dot are the prefix.
// A struct that is listed only by its fields has those that have types.
func nestedColumns(listed []suite.Field, prefix string, pos suite.Pos) (columns []suite.Column) {
	declared := map[string]string{}
	for _, field := range listed {
		if rest, within := strings.CutPrefix(strings.ReplaceAll(field.Name, "`", ""), prefix); within {
			declared[rest] = strings.TrimSpace(common.Text(field.Value.Get("data_type")))
			if name, _, _ := strings.Cut(rest, "."); columnIndex(columns, name) < 0 {
				columns = append(columns, suite.Column{Name: name, Pos: pos})
			}
		}
	}
	for i, column := range columns {
		columns[i].Type = sqlType(declared[column.Name])
		if columns[i].Type != "" {
			continue
		}
		var fields []string
		for _, field := range nestedColumns(listed, prefix+column.Name+".", pos) {
			if field.Type != "" {
				fields = append(fields, value.QuoteName(field.Name)+" "+field.Type)
			}
		}
		switch record := "STRUCT<" + strings.Join(fields, ", ") + ">"; {
		case fields == nil:
		case strings.EqualFold(declared[column.Name], "array"):
			columns[i].Type = "ARRAY<" + record + ">"
		default:
			columns[i].Type = record
		}
	}
	return columns
}
