package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/internal/bind"
	"github.com/bqproof/bqproof/generator/internal/compare"
	"github.com/bqproof/bqproof/generator/internal/fixture"
	"github.com/bqproof/bqproof/generator/internal/literal"
	"github.com/bqproof/bqproof/generator/internal/seal"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/cell"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// expectation is what a query's rows must be.
type expectation struct {
	data    *suite.Data
	options suite.Compare
	subject compare.Subject
	about   suite.ExpectationID
	// table is the one whose rows these are, or nil for a result.
	table *bind.Slot
	// isLarge is set if the expected rows are loaded as a table.
	isLarge bool
}

// owner names what has the rows, for messages.
func (e expectation) owner() string { return cmp.Or(e.about.Table, "the result") }

// judgement is a comparison, or the failure that is known without one.
type judgement struct {
	compare.Comparison
	about   suite.ExpectationID
	failure string
}

func (j judgement) outcome() string {
	if j.failure != "" {
		return failure(j.about, j.failure)
	}
	return j.Outcome(j.about)
}

// evaluated returns an outcome that is given only once a query has run, with every column, since it may raise an error.
func evaluated(query *seal.Query, outcome string) string {
	row, convert := addressable(query.Columns)
	encoder := compare.NewEncoder(row, compare.Result, suite.Compare{}, nil)
	array := encoder.Array(compare.Rows{With: query.With, Query: query.Body, Convert: convert})
	return fmt.Sprintf("IF(LENGTH(TO_JSON_STRING(%s)) > 0, %s, NULL)", array, outcome)
}

// judge compares a query with an expectation.
func (p *casePlanner) judge(w *seal.Sealer, query *seal.Query, want expectation) judgement {
	schema, ok := w.Columns(want.data.Schema)
	if !ok {
		return judgement{about: want.about}
	}
	actual := compare.Rows{With: query.With, Query: query.Body, Built: query.Built}
	if want.options.Ordered {
		if query.Sorted == "" {
			w.Problems.Addf(want.options.Pos,
				"ordered needs an ORDER BY at the top level of the query (%s), since rows have no order without one", query.Pos)
		}
		actual.Array = "ARRAY(" + query.Sorted + ")"
	}

	var expectedQuery *seal.Query
	if want.data.SQL != nil {
		expectedQuery = w.DataQuery(want.data.SQL)
	}
	refuseSelfComparison(w, want)
	var row *value.Type
	if query.Columns == nil {
		source := "the schema"
		switch {
		case len(schema) > 0:
			row = value.StructOf(catalog.FieldsOf(schema)...)
		case expectedQuery == nil:
			w.Problems.Addf(want.data.Pos, "the types of %s are not known here; give the expectation a schema", want.owner())
			return judgement{about: want.about}
		case expectedQuery.Columns == nil:
			return p.judgeUntyped(w, actual, expectedQuery, want)
		default:
			row, source = compare.Addressable(expectedQuery.Columns), "the expected query"
		}
		message := "the result does not have the columns and types of " + source
		actual.Convert = func(sql string) string { return asserted(sql, row, message) }
	} else {
		row, actual.Convert = addressable(query.Columns)
		for _, column := range schema {
			if i := row.FieldIndex(column.Name); i < 0 {
				return judgement{about: want.about, failure: cell.NoSuch("column", column.Name, want.owner(), row.Fields)}
			} else if got := row.Fields[i].Type; !got.Equal(column.Type) {
				return judgement{about: want.about, failure: fmt.Sprintf("column %s is %s, not %s", column.Name, got, column.Type)}
			}
		}
	}
	p.expectsRows(want, row)
	encoder := p.encoder(w, row, want.subject, want.options)
	if expectedQuery == nil {
		rows, isLoaded := listedRows(w, row, want)
		want.isLarge = isLoaded
		return p.compare(w, encoder, actual, rows, want)
	}
	return p.compare(w, encoder, actual, queriedRows(w, row, expectedQuery, want), want)
}

// judgeUntyped compares two queries whose types only BigQuery knows.
func (p *casePlanner) judgeUntyped(w *seal.Sealer, actual compare.Rows, expected *seal.Query, want expectation) judgement {
	options := want.options
	columns := slices.Concat(options.Only, options.Ignore, options.Unordered)
	if len(columns) > 0 || options.Tolerance > 0 || options.RelativeTolerance > 0 {
		w.Problems.Addf(want.data.Pos, "the options under compare need the types of %s, which are not known here; "+
			"give the expectation a schema", want.owner())
	}
	return p.compare(w, compare.NewUntypedEncoder(options.Ordered), actual, sortedRows(w, expected, want), want)
}

func (p *casePlanner) compare(w *seal.Sealer, encoder *compare.Encoder, actual, rows compare.Rows, want expectation) judgement {
	mayBeLarge := want.data.SQL != nil && len(w.Needs.Loads)+len(p.c.Live) > 0 && !w.HasSetZone()
	if (want.isLarge || mayBeLarge) && !want.options.Ordered {
		p.counted = true
		return judgement{Comparison: encoder.Count(actual, rows), about: want.about}
	}
	expected := encoder.Array(rows)
	if fixture.ChunkOf(want.data).IsComputed() {
		expected = w.InDefaultZone(expected)
	}
	comparison := encoder.Compare(encoder.Array(actual), expected)
	return judgement{Comparison: comparison, about: want.about}
}

func refuseSelfComparison(w *seal.Sealer, want expectation) {
	if want.table == nil {
		return
	}
	for _, piece := range w.State().Computations(fixture.ChunkOf(want.data)) {
		if slices.ContainsFunc(piece.Reads(), func(t *bind.Table) bool { return t.Slot == want.table }) {
			w.Problems.Addf(piece.Pos(piece.Node),
				"the expectation reads %s as it is afterwards, so it would compare that table with itself",
				want.owner())
		}
	}
}

// addressable returns the type of a result's rows with every field named, and the conversion to it if one is needed.
func addressable(columns []value.Field) (*value.Type, func(string) string) {
	plain := value.StructOf(columns...)
	row := compare.Addressable(columns)
	if row.Equal(plain) && !slices.ContainsFunc(columns, func(f value.Field) bool { return catalog.PseudoType(f.Name) != nil }) {
		return row, nil
	}
	return row, func(sql string) string { return fmt.Sprintf("CAST(%s AS %s)", sql, row) }
}

// asserted converts a row whose type only BigQuery knows, and raises an error unless it has just the columns of another.
func asserted(sql string, row *value.Type, message string) string {
	width := fmt.Sprintf("ARRAY_LENGTH(JSON_KEYS(TO_JSON(%s, stringify_wide_numbers => TRUE), 1)) = %d", sql, len(row.Fields))
	conditions := []string{width}
	fields := make([]string, len(row.Fields))
	for i, field := range row.Fields {
		fields[i] = sql + "." + value.QuoteName(field.Name)
		conditions = append(conditions, fmt.Sprintf("STARTS_WITH(CONCAT(TYPEOF(%s), '<'), '%s<')", fields[i], field.Type.Kind))
	}
	return fmt.Sprintf("IF(%s, %s(%s), %s)", strings.Join(conditions, " AND "), row, strings.Join(fields, ", "),
		compare.Raise(message))
}

func (p *casePlanner) encoder(w *seal.Sealer, row *value.Type, subject compare.Subject, options suite.Compare) *compare.Encoder {
	p.compared = append(p.compared, row.Fields...)
	encoder := compare.NewEncoder(row, subject, options, func(column suite.Text) { p.found[column] = true })
	p.tolerant = p.tolerant || encoder.Tolerant()
	if encoder.Empty() {
		w.Problems.Addf(options.Pos, "these options leave no column to compare")
	}
	return encoder
}

func listedRows(w *seal.Sealer, row *value.Type, want expectation) (_ compare.Rows, isLoaded bool) {
	if !want.data.HasRows() {
		w.Problems.Addf(want.data.Pos, "an expectation needs rows, file or sql; write rows: [] for none")
		return compare.Rows{}, false
	}
	table := literal.Table{Name: want.owner(), Columns: catalog.ColumnsOf(row.Fields), Header: want.data.Header,
		Dense: want.options.Ordered}
	asLoaded := table
	asLoaded.Stored = want.subject == compare.Result // in which a NULL array is an empty one anyway
	switch loaded := w.Load(fixture.ChunkOf(want.data), asLoaded); {
	case loaded != nil && want.options.Ordered:
		return compare.Rows{Array: "ARRAY(" + loaded.Sorted + ")"}, true
	case loaded != nil:
		return compare.Rows{Query: loaded.Query}, true
	}
	rows := w.Values.Rows(want.data.Rows.Items, table)
	if rows.Padded != "" {
		return compare.Rows{Query: rows.Query()}, false
	}
	return compare.Rows{Array: rows.Array}, false
}

// queriedRows returns those of an expected query, as rows of a type.
func queriedRows(w *seal.Sealer, row *value.Type, query *seal.Query, want expectation) compare.Rows {
	rows := sortedRows(w, query, want)
	if query.Columns == nil {
		message := "the expected query does not have the columns and types of " + want.owner()
		rows.Convert = func(sql string) string { return asserted(sql, row, message) }
		return rows
	}
	given, rename := addressable(query.Columns)
	for _, column := range given.Fields {
		if row.FieldIndex(column.Name) < 0 {
			w.Problems.Addf(want.data.SQL.Pos, "%s", cell.NoSuch("column", column.Name, want.owner(), row.Fields))
		}
	}
	rows.Convert = func(sql string) string {
		if rename != nil {
			sql = rename(sql)
		}
		return compare.Align(sql, given, row, "")
	}
	return rows
}

// sortedRows returns those of an expected query, in its order if that is compared.
func sortedRows(w *seal.Sealer, query *seal.Query, want expectation) compare.Rows {
	rows := compare.Rows{Query: query.Body}
	if want.options.Ordered && (query.Columns != nil || w.Sound()) {
		if query.Sorted == "" {
			w.Problems.Addf(want.data.SQL.Pos, "ordered needs an ORDER BY at the top level of the expected query too")
		}
		rows.Array = "ARRAY(" + query.Sorted + ")"
	}
	return rows
}

// reportUnknownColumns reports the columns of the case's own compare options that none of its results has.
func (p *casePlanner) reportUnknownColumns() {
	if p.compared == nil {
		return
	}
	all := []suite.Compare{p.c.Compare}
	if len(p.c.Steps) > 0 {
		all = nil
	}
	for _, step := range p.c.Steps {
		if step.Expect != nil || len(step.ExpectTables) > 0 {
			all = append(all, step.Compare)
		}
	}
	for _, options := range all {
		for _, column := range slices.Concat(options.Only, options.Ignore, options.Key, options.Unordered) {
			if !p.found[column] && !options.IsInherited(column) {
				noun := "column"
				if slices.Contains(options.Unordered, column) {
					noun = "array column"
				}
				p.Problems.Addf(column.Pos, "%s", cell.NoSuch(noun, column.Value, "what the case compares", paths(p.compared, "")))
			}
		}
	}
}

// paths lists fields and the fields within them, by their dotted names.
func paths(fields []value.Field, prefix string) (all []value.Field) {
	for _, field := range fields {
		if !slices.ContainsFunc(all, func(f value.Field) bool { return f.Name == prefix+field.Name }) {
			all = append(all, value.Field{Name: prefix + field.Name})
			all = append(all, paths(cmp.Or(field.Type.Elem, field.Type).Fields, prefix+field.Name+".")...)
		}
	}
	return all
}
