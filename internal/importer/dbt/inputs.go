package dbt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/importer/common"
)

// An input is one entry of a unit test's given.
type input struct {
	of *node
	suite.Table
	// isOpen is set if the real table may have columns that the fixture lacks.
	isOpen bool
	// valued are the columns whose types come from their values, and blank those that have neither a type nor a value.
	valued, blank []*suite.Column
}

// inputs reads those of a unit test.
func (p *project) inputs(test, model *node) (inputs []*input, err error) {
	for _, entry := range common.Items(test.Given.at(p.testPos(test))) {
		in := &input{}
		if in.of, err = p.input(common.Text(entry.Get("input")), model); err != nil {
			return nil, err
		}
		in.Name, in.Pos = in.of.table(), entry.Pos
		if err := p.readFixture(in, entry); err != nil {
			return nil, err
		}
		in.Data.Unstored = true // dbt puts each input into a CTE.
		inputs = append(inputs, in)
	}
	return inputs, nil
}

var inputCall = lazy.Regexp(`\b(ref|source)\s*\(([^()]*)\)`)

// input returns what this, or a call of ref or source within the text, stands for.
func (p *project) input(text string, this *node) (*node, error) {
	if strings.TrimSpace(text) == "this" && this != nil {
		return this, nil
	}
	call := inputCall().FindStringSubmatch(text)
	if call == nil {
		return nil, fmt.Errorf("%q is not ref, source or this", text)
	}
	var names []string
	version := ""
	for argument := range strings.SplitSeq(call[2], ",") {
		const around = `'" `
		if _, named, isNamed := strings.Cut(argument, "="); isNamed {
			version = strings.Trim(named, around)
		} else {
			names = append(names, strings.Trim(argument, around))
		}
	}
	return p.find(call[1] == "source", names, version)
}

// readFixture gives an input its data, with a type for each column that its table is known to have.
func (p *project) readFixture(in *input, entry *suite.Node) (err error) {
	if rows := entry.Get("rows"); in.of.Kind == "seed" && (rows == nil || rows.Kind == suite.Null) {
		if p.seed(in.of) == nil {
			return fmt.Errorf("the seed %s cannot be read", p.pos(in.of).File)
		}
		in.Data = new(*p.seed(in.of))
		return nil
	}
	if setting(entry, "format") == "sql" {
		in.Data, err = tableData(entry, nil)
		return err
	}
	known := p.columns(in.of)
	if in.Data, err = tableData(entry, known.Columns); err != nil {
		return err
	}
	own := valueTypes(entry, in.Data)
	all := known.Fill(own)
	if !all.IsExact() {
		all = all.Fill(p.suggested(in.of))
	}
	in.Data.Schema, in.isOpen = all.Columns, !known.Complete
	if all.Columns == nil { // A table needs one.
		in.Data.Schema = []suite.Column{{Name: "bqproof_unknown", Pos: in.Pos, Type: "STRING"}}
	}
	hasType := func(columns []suite.Column, name string) bool {
		i := common.Listing{Columns: columns}.Index(name)
		return i >= 0 && columns[i].Type != ""
	}
	for i := range all.Columns {
		switch column := &all.Columns[i]; {
		case hasType(known.Columns, column.Name):
		case hasType(own, column.Name):
			in.valued = append(in.valued, column)
		default:
			column.Type, in.blank = cmp.Or(column.Type, "STRING"), append(in.blank, column)
		}
	}
	return nil
}

// valueTypes returns the columns that an input's rows name. One that is only NULL has no type.
func valueTypes(entry *suite.Node, data *suite.Data) []suite.Column {
	rows := data.Rows.Items
	columns := common.Detector{DatesInQuotes: true, InQuotes: setting(entry, "format") == "csv", JSON: true}.Columns(rows)
	for i, column := range columns {
		hasValue := func(row *suite.Node) bool {
			at := row.FieldIndex(column.Name)
			return at >= 0 && row.Fields[at].Value.Kind != suite.Null
		}
		if !slices.ContainsFunc(rows, hasValue) {
			columns[i].Type = ""
		}
	}
	return columns
}

// suggested returns the columns that the project's unit tests, taken together, give to a node.
func (p *project) suggested(of *node) []suite.Column {
	if p.givenTo == nil {
		p.givenTo = map[*node][]*suite.Node{}
		for _, test := range sorted(p.UnitTests) {
			for _, entry := range common.Items(test.Given.at(p.testPos(test))) {
				table, _ := p.input(common.Text(entry.Get("input")), p.tested(test)) // The test itself reports an error.
				p.givenTo[table] = append(p.givenTo[table], entry)
			}
		}
	}
	return p.suggestions.Get(of, func() []suite.Column {
		var all common.Listing
		for _, entry := range p.givenTo[of] {
			switch data, err := tableData(entry, p.columns(of).Columns); {
			case err != nil:
			case data.SQL != nil:
				columns, _ := p.describer.Describe(&suite.Model{Table: describedTable, Full: suite.Build{Query: data.SQL}}, nil, nil)
				all = all.Fill(columns)
			default:
				all = all.Fill(valueTypes(entry, data))
			}
		}
		return all.Columns
	})
}
