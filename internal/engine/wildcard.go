package engine

import (
	"fmt"
	"slices"
	"strings"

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
