package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/dialect"
	"github.com/bqproof/bqproof/internal/engine/storage"
	"github.com/bqproof/bqproof/internal/ir"
	"github.com/bqproof/bqproof/internal/sqlerr"
	"github.com/bqproof/bqproof/internal/value"
)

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

// unknownColumns declares columns that BigQuery has and the engine cannot fill.
func unknownColumns(t *value.Type, names string) (columns []informationColumn) {
	for name := range strings.FieldsSeq(names) {
		columns = append(columns, informationColumn{name: name, t: t})
	}
	return columns
}

// positionColumn counts from 1, and makes NULL of 0.
func positionColumn(name string, get func(subject) int) informationColumn {
	return informationColumn{name, value.Int64Type, func(s subject) (v value.Value) {
		if position := get(s); position > 0 {
			v = value.NewInt64(int64(position))
		}
		return v
	}}
}

// informationColumns returns the columns of a view of INFORMATION_SCHEMA, or nil if the engine lacks it.
func informationColumns(object string) []informationColumn {
	names := []informationColumn{
		textColumn("table_catalog", func(s subject) string { return s.table.Name.Project }),
		textColumn("table_schema", func(s subject) string { return s.table.Name.Dataset }),
		textColumn("table_name", func(s subject) string { return s.table.Name.Object }),
	}
	switch object {
	case informationSchema + "TABLES":
		return append(names, tablesColumns()...)
	case informationSchema + "COLUMNS":
		return append(names, columnsColumns()...)
	}
	return nil
}

func tablesColumns() []informationColumn {
	return slices.Concat([]informationColumn{
		textColumn("table_type", func(s subject) string { return tableType(s.table.Schema) }),
		flagColumn("is_insertable_into", func(s subject) bool { return tableKind(s.table.Schema) == "TABLE" }),
		fixedColumn("is_typed", "NO"),
		{"creation_time", value.TimestampType, func(s subject) value.Value { return value.NewTimestamp(s.table.Created.UnixMicro()) }},
	},
		unknownColumns(value.StringType, `ddl managed_table_type is_fine_grained_mutations_enabled is_change_history_enabled
			base_table_catalog base_table_schema base_table_name replica_source_catalog replica_source_schema replica_source_name
			replication_status replication_error default_collation_name`),
		unknownColumns(value.TimestampType, "snapshot_time_ms upsert_stream_apply_watermark"),
		unknownColumns(value.JSONType, "sync_status"))
}

func columnsColumns() []informationColumn {
	return slices.Concat([]informationColumn{
		textColumn("column_name", func(s subject) string { return s.column.Name }),
		positionColumn("ordinal_position", func(s subject) int { return s.position }),
		flagColumn("is_nullable", func(s subject) bool {
			return s.column.Type.Kind != value.Array && (s.column.Constraints == nil || !s.column.Constraints.NotNull)
		}),
		textColumn("data_type", func(s subject) string { return strings.TrimSuffix(dialect.Declaration(s.column), " NOT NULL") }),
		fixedColumn("is_generated", "NEVER"),
		fixedColumn("generation_expression", ""),
		fixedColumn("is_stored", ""),
		flagColumn("is_hidden", func(s subject) bool { return s.column.Pseudo }),
		fixedColumn("is_updatable", ""),
		flagColumn("is_system_defined", func(s subject) bool { return s.column.Pseudo }),
		flagColumn("is_partitioning_column", func(s subject) bool { return s.isNamed(s.table.Schema.PartitionColumn) }),
		positionColumn("clustering_ordinal_position", func(s subject) int { return slices.IndexFunc(s.table.Schema.ClusterBy, s.isNamed) + 1 }),
		textColumn("column_default", func(s subject) string { return cmp.Or(s.column.Default, "NULL") }),
	},
		unknownColumns(value.StringType, "collation_name rounding_mode"),
		unknownColumns(value.ArrayOf(value.StringType), "policy_tags"))
}

func (s subject) isNamed(name string) bool { return strings.EqualFold(name, s.column.Name) }

// checkKnown refuses to read a column of INFORMATION_SCHEMA that the engine cannot fill.
func checkKnown(table storage.Name, used []int) error {
	if !strings.HasPrefix(table.Object, informationSchema) {
		return nil
	}
	columns := informationColumns(table.Object)
	for _, index := range used {
		if columns[index].get == nil {
			return sqlerr.Unsupportedf("the column %s of %s; select only the columns that you need", columns[index].name, table.Object)
		}
	}
	return nil
}

func (s *session) informationTable(name storage.Name) (*storage.Table, error) {
	columns := informationColumns(name.Object)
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
			if column.get != nil {
				row[i] = column.get(of)
			}
		}
		rows = append(rows, row)
	}
	for _, table := range tables {
		if name.Object == informationSchema+"TABLES" {
			describe(subject{table: table})
			continue
		}
		for i, column := range table.Schema.Columns {
			if !column.Pseudo {
				describe(subject{table, column, i + 1})
			} else if column.Name == "_PARTITIONTIME" {
				describe(subject{table, column, 0})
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
