package dialect

import (
	"slices"
	"strings"

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/dialect/workaround"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// workspace keeps the analyzer's form of the types, tables, routines and variables that it has been shown.
// The analyzer's objects cannot be freed one by one, so a full workspace is dropped as a whole.
type workspace struct {
	factory       *gs.TypeFactory
	types         map[string]gs.Googlesql_TypeNode
	signatures    map[string]declaredSignature
	variables     map[string]*gs.MultiCatalog
	tables        map[*catalog.Table]*declaredTable
	routines      map[*catalog.Routine]*declaredRoutine
	tableAt       map[uint64]*catalog.Table
	routineAt     map[uint64]*declaredRoutine
	columns       map[string]catalog.Column // by declaration
	series        map[seriesCall]*gs.TableValuedFunction
	typeQuestions map[string]*gs.TableValuedFunction
	templates     map[templateKey]*template
	standInTables map[standInKey]*standInTable
	pinned        []any // handles that the analyzer has borrowed
	weight        int   // roughly, its objects
	offered       bool  // the tree of the latest request
}

const maxWorkspaceWeight = 10_000

var latestWorkspace *workspace

// currentWorkspace returns the one for a request. A full one is kept for a request that may take up what has just been offered.
func currentWorkspace(describing bool) *workspace {
	if w := latestWorkspace; w == nil || w.weight > maxWorkspaceWeight && (describing || !w.offered) {
		latestWorkspace = newWorkspace()
	}
	latestWorkspace.offered = false
	return latestWorkspace
}

func newWorkspace() *workspace {
	return &workspace{
		factory:       must(gs.NewTypeFactory()),
		types:         map[string]gs.Googlesql_TypeNode{},
		signatures:    map[string]declaredSignature{},
		variables:     map[string]*gs.MultiCatalog{},
		tables:        map[*catalog.Table]*declaredTable{},
		routines:      map[*catalog.Routine]*declaredRoutine{},
		tableAt:       map[uint64]*catalog.Table{},
		routineAt:     map[uint64]*declaredRoutine{},
		series:        map[seriesCall]*gs.TableValuedFunction{},
		columns:       map[string]catalog.Column{},
		typeQuestions: map[string]*gs.TableValuedFunction{},
		templates:     map[templateKey]*template{},
		standInTables: map[standInKey]*standInTable{},
	}
}

// remember returns what cache holds for key, building it on first use.
func remember[K comparable, V any](w *workspace, cache map[K]V, key K, build func() V) V {
	found, ok := cache[key]
	if !ok {
		found = build()
		cache[key] = found
		w.weight++
	}
	return found
}

func (w *workspace) analyzerType(t *value.Type) gs.Googlesql_TypeNode {
	return remember(w, w.types, t.String(), func() gs.Googlesql_TypeNode {
		switch t.Kind {
		case value.Array:
			if t.Elem.Kind == value.Array {
				refuse(0, "Arrays of arrays are not supported")
			}
			return must(w.factory.MakeArrayType2(w.analyzerType(t.Elem)))
		case value.Range:
			return must(w.factory.MakeRangeType3(w.analyzerType(t.Elem)))
		case value.Struct:
			return must(w.factory.MakeStructType2(each(t.Fields, func(field value.Field) *gs.StructField {
				return &gs.StructField{Name: field.Name, Type_: w.analyzerType(field.Type)}
			})))
		}
		at := slices.IndexFunc(simpleTypes[:], func(simple simpleType) bool { return simple.ours.Kind == t.Kind })
		return must(w.factory.MakeSimpleType(simpleTypes[at].theirs))
	})
}

func (w *workspace) variableCatalog(variables []value.Field) *gs.MultiCatalog {
	return remember(w, w.variables, value.StructOf(variables...).String(), func() *gs.MultiCatalog {
		w.weight += len(variables)
		constants := must(gs.NewSimpleCatalog("variables", w.factory))
		for _, variable := range variables {
			null := must(gs.NewValueNull(w.analyzerType(variable.Type)))
			check(constants.AddConstant(must(gs.NewSimpleConstantCreate([]string{strings.ToLower(variable.Name)}, null))))
		}
		return must(gs.NewMultiCatalogCreate("BigQuery", []gs.CatalogNode{constants, callbackCatalog()}))
	})
}

type declaredTable struct {
	handle    *gs.SimpleTable
	collation bool
}

func (w *workspace) declareTable(table *catalog.Table) *declaredTable {
	return remember(w, w.tables, table, func() *declaredTable {
		w.weight += len(table.Columns)
		declared := &declaredTable{handle: must(gs.NewSimpleTable(table.Name, 0))}
		for _, column := range table.Columns {
			declared.collation = declared.collation || column.Constraints.HasCollation()
			if err := declared.handle.AddColumn2(w.newTableColumn(table, column), false); err != nil {
				fail(0, err)
			}
		}
		w.tableAt[workaround.Address(declared.handle)] = table
		return declared
	})
}

func (w *workspace) newTableColumn(table *catalog.Table, column catalog.Column) gs.Googlesql_ColumnNode {
	writable := !column.Pseudo || strings.EqualFold(column.Name, catalog.PartitionTime)
	if !column.Constraints.HasCollation() {
		return must(gs.NewSimpleColumn(table.Name, column.Name, w.analyzerType(column.Type), column.Pseudo, writable))
	}
	proto := must(gs.NewAnnotationMapProto())
	must(proto.ParseFromString(string(encodeCollation(column.Type, column.Constraints))))
	annotations := must(w.factory.DeserializeAnnotationMap(proto))
	workaround.Disown(annotations)
	return must(gs.NewGooglesql_ColumnFromImpl(collatedColumn{column.Name, w.analyzerType(column.Type), annotations}))
}
