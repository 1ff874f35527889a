package dbt

import (
	"errors"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/importer/common"
)

var (
	looksLikeSQL = lazy.Regexp(`(?i)^\s*(struct\s*[(<]|st_\w+\s*\()`)
	// holdsAnyText is for a type, which may be unknown.
	holdsAnyText = lazy.Regexp(`^($|STRING|BYTES|JSON)`)
)

// tableData reads the rows of an input or an expectation. Some of its columns may be known.
func tableData(entry *suite.Node, columns []suite.Column) (*suite.Data, error) {
	rows := entry.Get("rows")
	switch format := common.Text(entry.Get("format")); {
	case rows == nil || rows.Kind == suite.Null:
		return nil, errors.New("an input or its expectation has no rows in the manifest")
	case rows.Kind == suite.Scalar && format == "sql":
		return &suite.Data{Pos: rows.Pos, SQL: &suite.SQL{Text: rows.Text, Pos: rows.Pos}}, nil
	case rows.Kind == suite.Scalar && format == "csv":
		data, problems := suite.ParseCSV(rows.Pos.File, strings.TrimSpace(rows.Text), ',')
		if problems != nil {
			return nil, problems
		}
		return &suite.Data{Pos: rows.Pos, Rows: data.Rows}, nil
	case rows.Kind != suite.List || slices.ContainsFunc(rows.Items, func(row *suite.Node) bool { return row.Kind != suite.Mapping }):
		return nil, errors.New("the rows of an input or its expectation are not a list of mappings")
	}
	for _, row := range rows.Items {
		for _, field := range row.Fields {
			declared := ""
			if i := columnIndex(columns, field.Name); i >= 0 {
				declared = strings.TrimPrefix(strings.ToUpper(columns[i].Type), "ARRAY<")
			}
			// dbt copies a seed's cells as text, and these are NULL once it has cast them.
			isBlank := field.Value.Quoted && (field.Value.Text == "" || strings.EqualFold(field.Value.Text, "null"))
			if isBlank && !holdsAnyText().MatchString(declared) {
				*field.Value = suite.Node{Pos: field.Value.Pos}
			}
			for _, cell := range append([]*suite.Node{field.Value}, field.Value.Items...) {
				isSQL := strings.HasPrefix(declared, "STRUCT") || strings.HasPrefix(declared, "GEOGRAPHY")
				markCast(cell, strings.TrimSuffix(declared, ">"))
				markSQL(cell, isSQL || declared == "" && looksLikeSQL().MatchString(cell.Text))
			}
		}
	}
	return &suite.Data{Pos: rows.Pos, Rows: rows}, nil
}

func columnIndex(columns []suite.Column, name string) int {
	return common.Listing{Columns: columns}.Index(name)
}

// markSQL marks a string that dbt puts into SQL as it is: all of a struct or a geography, and the backslashes of any other.
func markSQL(cell *suite.Node, whole bool) {
	switch {
	case cell.Kind != suite.Scalar || !cell.Quoted:
	case whole:
		cell.Kind = suite.Expression
	case strings.Contains(cell.Text, `\`):
		cell.Kind, cell.Text = suite.Expression, stringLiteral(cell.Text)
	}
}

var (
	// fraction is a number that Python reads as a float, and longFraction one with more digits than a NUMERIC keeps.
	fraction     = lazy.Regexp(`^-?\d+(\.\d+(e[-+]\d+)?|e[-+]\d+)$`)
	longFraction = lazy.Regexp(`^-?\d+\.\d{10,}$`)
)

// markCast turns a value into dbt's cast of it, where that gives something else than a suite would read from its text.
func markCast(cell *suite.Node, declared string) {
	kind, _, _ := strings.Cut(declared, "(")
	isFraction, isBool := !cell.Quoted && fraction().MatchString(cell.Text), !cell.Quoted && (cell.Text == "true" || cell.Text == "false")
	switch {
	case cell.Kind != suite.Scalar:
		return
	case kind == "BYTES" && cell.Quoted:
		cell.Text = stringLiteral(cell.Text)
	case kind == "STRING" && isFraction, kind == "INT64" && (isFraction || isBool):
	case kind == "NUMERIC" && longFraction().MatchString(cell.Text):
	default:
		return
	}
	cell.Kind, cell.Text = suite.Expression, "CAST("+cell.Text+" AS "+kind+")"
}

// stringLiteral quotes a text as dbt does, which leaves its backslashes to BigQuery.
func stringLiteral(text string) string { return "'" + strings.ReplaceAll(text, "'", `\'`) + "'" }

// checkAligned refuses expected rows that name other columns than the first, or name them in another order.
// dbt joins them by UNION ALL, so it fails, or compares each value with another column than its own.
func checkAligned(rows []*suite.Node) error {
	isSameColumn := func(a, b suite.Field) bool { return strings.EqualFold(a.Name, b.Name) }
	if slices.ContainsFunc(rows, func(row *suite.Node) bool { return !slices.EqualFunc(row.Fields, rows[0].Fields, isSameColumn) }) {
		return errors.New("dbt reads expected rows by position, so each must name the same columns in the same order")
	}
	return nil
}
