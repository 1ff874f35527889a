package bqetl

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/importer/foreign"
	"github.com/bqproof/bqproof/internal/value"
)

func readRows(path string) (*suite.Data, error) {
	data, problems := suite.ReadRows(path, foreign.Start(path))
	if problems != nil {
		if rows, ok := readLoosely(path); ok {
			return &suite.Data{Pos: rows.Pos, Rows: rows}, nil
		}
	}
	return data, problems.Err()
}

// loadTable reads an input as a load job would.
func (r *repository) loadTable(path, name string) (*suite.Data, error) {
	data, err := readRows(path)
	if err != nil {
		return nil, err
	}
	data.Stored = true
	if file := r.schemaFile(path, name); file == "" {
		data.Schema = detectColumns(data.Rows.Items, data.Pos)
	} else if schema, err := r.schema(file); err == nil {
		data.Schema = schema.Schema
	} else {
		return nil, err
	}
	if filepath.Ext(path) != ".csv" {
		r.conform(data, filepath.Ext(path) == ".yaml")
	}
	return data, nil
}

// schemaFile returns the path of the schema of the input at a path, or "".
func (r *repository) schemaFile(path, name string) string {
	file := firstFile(filepath.Join(filepath.Dir(filepath.Dir(path)), name+".schema"))
	if deployed := r.schemaPath(name); file == "" && foreign.Exists(deployed) {
		return deployed
	}
	return file
}

// detectColumns finds a schema as BigQuery's auto-detection does. Unlike our own inference it looks inside quotes.
func detectColumns(rows []*suite.Node, pos suite.Pos) (columns []suite.Column) {
	values := map[string][]*suite.Node{}
	for _, row := range rows {
		for _, field := range row.Fields {
			key := strings.ToLower(field.Name)
			if values[key] == nil {
				columns = append(columns, suite.Column{Name: field.Name, Pos: pos})
			}
			values[key] = append(values[key], field.Value)
		}
	}
	for i, column := range columns {
		columns[i].Type = detectType(values[strings.ToLower(column.Name)])
	}
	return columns
}

func detectType(values []*suite.Node) string {
	values = slices.DeleteFunc(values, func(node *suite.Node) bool { return node.Kind == suite.Null })
	switch {
	case len(values) == 0:
	case values[0].Kind == suite.List:
		var elements []*suite.Node
		for _, list := range values {
			elements = append(elements, list.Items...)
		}
		return "ARRAY<" + detectType(elements) + ">"
	case values[0].Kind == suite.Mapping:
		var fields []string
		for _, column := range detectColumns(values, suite.Pos{}) {
			fields = append(fields, value.QuoteName(column.Name)+" "+column.Type)
		}
		return "STRUCT<" + strings.Join(fields, ", ") + ">"
	default:
		for _, candidate := range scalarTypes() {
			if !slices.ContainsFunc(values, func(node *suite.Node) bool { return !candidate.fits(node.Text) }) {
				return candidate.name
			}
		}
	}
	return "STRING"
}

type scalarType struct {
	name string
	fits func(text string) bool
}

var scalarTypes = sync.OnceValue(func() []scalarType {
	parses := func(t *value.Type) scalarType {
		return scalarType{t.String(), func(text string) bool {
			_, err := value.Parse(text, t, time.UTC)
			return err == nil
		}}
	}
	return []scalarType{
		parses(value.BoolType),
		{"INT64", func(text string) bool {
			_, err := strconv.ParseInt(text, 10, 64)
			return err == nil
		}},
		{"FLOAT64", regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`).MatchString},
		parses(value.DateType), parses(value.TimeType), parses(value.TimestampType),
	}
})
