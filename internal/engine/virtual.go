package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/dialect"
	"github.com/bqproof/bqproof/internal/engine/storage"
	"github.com/bqproof/bqproof/internal/ir"
	"github.com/bqproof/bqproof/internal/sqlerr"
	"github.com/bqproof/bqproof/internal/value"
)

// wildcardTable unites the tables whose names have a prefix. It has the columns of the newest.
func (s *session) wildcardTable(name storage.Name) (*storage.Table, error) {
	prefix := strings.TrimSuffix(name.Object, "*")
	shards, err := s.engine.store.Tables(name)
	if err != nil {
		return nil, err
	}
	shards = slices.DeleteFunc(shards, func(t *storage.Table) bool { return !strings.HasPrefix(t.Name.Object, prefix) })
	if len(shards) == 0 {
		return nil, fmt.Errorf("%s does not match any table.", name.ID())
	}
	schema := *slices.MaxFunc(shards, func(a, b *storage.Table) int { return a.Created.Compare(b.Created) }).Schema
	columns := schema.Columns
	schema.Columns = append(slices.Clip(columns), ir.TableColumn{Name: "_TABLE_SUFFIX", Type: value.StringType, Pseudo: true})
	var rows [][]value.Value
	for _, shard := range shards {
		if shard, err = s.table(shard.Name); err != nil {
			return nil, err
		}
		sources, err := shardColumns(shard, columns)
		if err != nil {
			return nil, err
		}
		for _, row := range rearranged(shard.Rows, append(sources, -1)) {
			row[len(columns)] = value.NewString(shard.Name.Object[len(prefix):])
			rows = append(rows, row)
		}
	}
	return storage.NewTable(name, &schema, rows), nil
}

// shardColumns finds each of a wildcard table's columns in a shard, or gives -1.
func shardColumns(shard *storage.Table, columns []ir.TableColumn) ([]int, error) {
	if shard.Schema.View != "" {
		return nil, fmt.Errorf("Views cannot be queried through prefix. First view %s.", shard.Name.ID())
	}
	sources := make([]int, len(columns))
	for i, column := range columns {
		sources[i] = slices.IndexFunc(shard.Schema.Columns, func(c ir.TableColumn) bool { return strings.EqualFold(c.Name, column.Name) })
		if sources[i] >= 0 && !shard.Schema.Columns[sources[i]].Type.Equal(column.Type) {
			return nil, sqlerr.Unsupportedf("a wildcard table whose shards differ in the type of the column %s", column.Name)
		}
	}
	return sources, nil
}

// rearranged copies rows, taking the values at the sources, or NULL for -1.
func rearranged(rows [][]value.Value, sources []int) [][]value.Value {
	width := len(sources)
	copies, values := make([][]value.Value, len(rows)), make([]value.Value, len(rows)*width)
	for r, row := range rows {
		copies[r], values = values[:width:width], values[width:]
		for i, source := range sources {
			if source >= 0 {
				copies[r][i] = row[source]
			}
		}
	}
	return copies
}

const informationSchema = "INFORMATION_SCHEMA."

// subject is what a row of INFORMATION_SCHEMA describes: a table or one of its columns.
type subject struct {
	table    *storage.Table
	column   ir.TableColumn
	position int
}

type informationColumn struct {
	name string
	t    *value.Type
	get  func(subject) value.Value
}

func textColumn(name string, get func(subject) string) informationColumn {
	return informationColumn{name, value.StringType, func(s subject) value.Value { return stringOrNull(get(s)) }}
}

func flagColumn(name string, get func(subject) bool) informationColumn {
	return textColumn(name, func(s subject) string { return map[bool]string{true: "YES", false: "NO"}[get(s)] })
}

func fixedColumn(name, text string) informationColumn {
	return textColumn(name, func(subject) string { return text })
}

func tableType(table *ir.Table) string {
	if kind := tableKind(table); kind != "TABLE" {
		return strings.TrimSuffix(string(kind), " TABLE")
	}
	return "BASE TABLE"
}

// informationColumns returns the columns of a view of INFORMATION_SCHEMA that the engine can fill, or nil.
func informationColumns(view string) []informationColumn {
	names := []informationColumn{
		textColumn("table_catalog", func(s subject) string { return s.table.Name.Project }),
		textColumn("table_schema", func(s subject) string { return s.table.Name.Dataset }),
		textColumn("table_name", func(s subject) string { return s.table.Name.Object }),
	}
	switch view {
	case "TABLES":
		return append(names,
			textColumn("table_type", func(s subject) string { return tableType(s.table.Schema) }),
			flagColumn("is_insertable_into", func(s subject) bool { return tableKind(s.table.Schema) == "TABLE" }),
			fixedColumn("is_typed", "NO"),
			informationColumn{"creation_time", value.TimestampType, func(s subject) value.Value { return value.NewTimestamp(s.table.Created.UnixMicro()) }})
	case "COLUMNS":
		return append(names,
			textColumn("column_name", func(s subject) string { return s.column.Name }),
			informationColumn{"ordinal_position", value.Int64Type, func(s subject) value.Value {
				if s.column.Pseudo {
					return value.Value{}
				}
				return value.NewInt64(int64(s.position))
			}},
			flagColumn("is_nullable", func(s subject) bool {
				return s.column.Type.Kind != value.Array && (s.column.Constraints == nil || !s.column.Constraints.NotNull)
			}),
			textColumn("data_type", func(s subject) string { return strings.TrimSuffix(dialect.Declaration(s.column), " NOT NULL") }),
			fixedColumn("is_generated", "NEVER"),
			flagColumn("is_hidden", func(s subject) bool { return s.column.Pseudo }),
			flagColumn("is_system_defined", func(s subject) bool { return s.column.Pseudo }),
			flagColumn("is_partitioning_column", func(s subject) bool { return strings.EqualFold(s.column.Name, s.table.Schema.PartitionColumn) }),
			textColumn("column_default", func(s subject) string {
				return cmp.Or(s.column.Default, "NULL")
			}))
	}
	return nil
}

func (s *session) informationTable(name storage.Name) (*storage.Table, error) {
	view := strings.TrimPrefix(name.Object, informationSchema)
	columns := informationColumns(view)
	if columns == nil {
		return nil, sqlerr.Unsupportedf("%s", name.Object)
	}
	tables, err := s.tablesIn(name)
	if err != nil {
		return nil, err
	}
	schema := &ir.Table{}
	for _, column := range columns {
		schema.Columns = append(schema.Columns, ir.TableColumn{Name: column.name, Type: column.t})
	}
	var rows [][]value.Value
	describe := func(of subject) {
		row := make([]value.Value, len(columns))
		for i, column := range columns {
			row[i] = column.get(of)
		}
		rows = append(rows, row)
	}
	for _, table := range tables {
		if view == "TABLES" {
			describe(subject{table: table})
			continue
		}
		for i, column := range table.Schema.Columns {
			if column.Name != "_PARTITIONDATE" {
				describe(subject{table, column, i + 1})
			}
		}
	}
	return storage.NewTable(name, schema, rows), nil
}

// tablesIn lists the tables of a dataset or, for the region where all datasets are, of a project.
func (s *session) tablesIn(name storage.Name) (all []*storage.Table, err error) {
	store := s.engine.store
	if !strings.EqualFold(name.Dataset, "region-"+storage.Location) {
		return store.Tables(name)
	}
	for _, dataset := range store.Datasets(name.Project) {
		tables, _ := store.Tables(dataset.Name) // A dataset that was just dropped has none.
		all = append(all, tables...)
	}
	return all, nil
}
