package dbt

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/cell"
)

// seedTypes are those that dbt tries for a seed's column, in its order, each with the spelling that all values must have.
var seedTypes = []struct {
	name     string
	spelling func() *regexp.Regexp
}{
	{"INT64", lazy.Regexp(`^[-+]?\d+$`)},
	{"FLOAT64", lazy.Regexp(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)},
	{"DATE", lazy.Regexp(`^\d{4}-\d\d?-\d\d?$`)},
	{"DATETIME", lazy.Regexp(`^\d{4}-\d\d?-\d\d? \d\d?:\d\d?:\d\d?$`)},
	{"DATETIME", lazy.Regexp(`^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d(:?\d\d)?)?$`)},
	{"BOOL", lazy.Regexp(`(?i)^(true|false)$`)},
}

// withSeedTypes gives each column without a type the one with which dbt loads it.
func withSeedTypes(columns []suite.Column, rows []*suite.Node) []suite.Column {
	values := map[string][]*suite.Node{}
	for _, key := range cell.Gather(rows) {
		values[key.Name] = cell.WithoutNulls(key.Values)
	}
	for i, column := range columns {
		if column.Type == "" {
			columns[i].Type = seedType(values[column.Name])
		}
	}
	return columns
}

func seedType(values []*suite.Node) string {
	for _, each := range seedTypes {
		if !slices.ContainsFunc(values, func(node *suite.Node) bool { return !each.spelling().MatchString(strings.TrimSpace(node.Text)) }) {
			return each.name
		}
	}
	return "STRING"
}
