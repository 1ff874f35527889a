package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/internal/fixture"
	"github.com/bqproof/bqproof/generator/internal/names"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/syntax"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// typeFixture gives a table its shape: from a schema, else from its definition, else from its values.
func (c *Case) typeFixture(t *Table, pos suite.Pos) {
	f, schema := t.Fixture, t.Fixture.Schema()
	var shape catalog.Table
	if t.Definition != nil {
		shape = c.shapeOfDefinition(t, schema == nil)
	} else if t.Slot != nil {
		shape.Columns = t.Slot.Columns
	}
	ok := t.Types != Invalid
	switch {
	case schema != nil:
		shape.Columns, ok = c.Columns(schema)
	case shape.Columns != nil || !ok:
	case t.Kind == RealTable:
		t.Types = Unknown
		return
	default:
		shape.Columns, ok = c.inferColumns(t, pos)
	}
	if !ok {
		t.Types = Invalid
		return
	}
	shape.Name, shape.External = t.Name, t.Definition != nil && t.Definition.Object == syntax.ExternalTable
	shape.Partitioning = declaredPartitioning(shape.Partitioning, f)
	shape.Columns = withPseudoColumns(shape, f)
	if !catalog.IsWildcard(t.Name) {
		shape.Partitioning = PartitioningOf(shape, f)
	}
	t.Shape = c.Intern(shape)
}

// shapeOfDefinition types a table that the case replaces. A query is typed apart, since the case need not give what it reads;
// if it cannot be typed, the result has no columns.
func (c *Case) shapeOfDefinition(t *Table, needed bool) catalog.Table {
	defined := &Table{Name: t.Name, Definition: t.Definition, form: t.form}
	env := Env{Names: Names{Stored: true, View: true}}
	switch {
	case t.Definition.Query == nil && needed:
		c.Initial.compute(defined, env)
		t.Typing = defined.Typing
	case t.Definition.Query == nil || needed:
		c.apart().Initial.compute(defined, env)
	}
	if defined.Shape == nil {
		return catalog.Table{}
	}
	return *defined.Shape
}

// Columns reads a schema, and reports whether it is sound.
func (c *Case) Columns(schema []suite.Column) (columns []catalog.Column, ok bool) {
	before := len(c.Problems)
	for _, declared := range schema {
		column, err := c.Column(declared.Name, declared.Type)
		if err != nil {
			c.Problems.Addf(declared.Pos, "column %s: %.200q is not a valid type: %v", declared.Name, declared.Type, err)
		}
		if slices.ContainsFunc(columns, func(other catalog.Column) bool { return strings.EqualFold(other.Name, declared.Name) }) {
			c.Problems.Addf(declared.Pos, "column %s is listed twice; names ignore case", declared.Name)
		}
		columns = append(columns, column)
	}
	return columns, len(c.Problems) == before
}

func (c *Case) inferColumns(t *Table, pos suite.Pos) ([]catalog.Column, bool) {
	var rows []*suite.Node
	for _, chunk := range t.Fixture.Chunks {
		if chunk.Data.SQL != nil {
			p := c.Initial.DataQuery(chunk.Data.SQL)
			if p.Types == Unknown {
				c.Problems.Addf(chunk.Data.SQL.Pos, "the types of this query are not known here; give table %s a schema", t.Name)
			}
			if p.Description == nil {
				return nil, false
			}
			return catalog.ColumnsOf(p.Description.Columns), true
		}
		if chunk.Data.FileSchema != nil {
			return c.Columns(chunk.Data.FileSchema)
		}
		header := &suite.Node{Kind: suite.Mapping}
		for _, column := range chunk.Data.Header {
			header.Fields = append(header.Fields, suite.Field{Name: column.Name, Pos: column.Pos, Value: &suite.Node{}})
		}
		rows = append(append(rows, header), chunk.Samples()...)
		if chunk.Defaults != nil {
			rows = append(rows, chunk.Defaults)
		}
		pos = chunk.Data.Pos
	}
	declared, rows := withDeclaredTypes(t.form, rows)
	columns, sound := c.Columns(declared)
	fields, ok := c.values().InferFields(rows, "table "+t.Name+", column ", nil)
	c.checkSlips(t, rows)
	if declared == nil && !slices.ContainsFunc(fields, func(f value.Field) bool { return catalog.PseudoType(f.Name) == nil }) {
		message := "table " + t.Name + " has no rows that tell its columns; give it a schema"
		c.Problems = append(c.Problems, suite.Problem{Pos: pos, Message: message, Kind: suite.MissingColumn})
		ok = false
	}
	return append(columns, catalog.ColumnsOf(fields)...), ok && sound
}

// withPseudoColumns returns a table's columns followed by the pseudo-columns that its schema, its name,
// its partitioning or its rows call for.
func withPseudoColumns(shape catalog.Table, f fixture.Fixture) []catalog.Column {
	var columns []catalog.Column
	wanted := map[string]bool{}
	note := func(name string) bool {
		if catalog.PseudoType(name) == nil {
			return false
		}
		wanted[strings.ToUpper(name)] = true
		return true
	}
	for _, column := range shape.Columns {
		if !note(column.Name) {
			columns = append(columns, column)
		}
	}
	note(shape.Partitioning.Column)
	for _, chunk := range f.Chunks {
		for _, row := range []*suite.Node{fixture.WithDefaults(chunk.Defaults, &suite.Node{}), {Fields: chunk.Keys()}} {
			for _, field := range row.Fields {
				note(field.Name)
			}
		}
	}
	ingested := wanted[catalog.PartitionTime] || wanted[catalog.PartitionDate]
	wanted[catalog.PartitionTime] = ingested
	wanted[catalog.PartitionDate] = ingested && cmp.Or(shape.Partitioning.Unit, catalog.Day) == catalog.Day
	wanted[catalog.TableSuffix] = wanted[catalog.TableSuffix] || catalog.IsWildcard(shape.Name) && !names.IsURI(shape.Name)
	for _, name := range []string{catalog.FileName, catalog.PartitionTime, catalog.PartitionDate, catalog.TableSuffix} {
		if wanted[name] {
			columns = append(columns, catalog.PseudoColumn(name))
		}
	}
	return columns
}
