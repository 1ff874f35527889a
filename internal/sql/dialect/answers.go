package dialect

import (
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/bqproof/bqproof/internal/sql/catalog"
)

// Lookups are the answers of a Catalog that an analysis relied on, misses included. The analysis can be used
// again for as long as they hold. The zero value is empty.
type Lookups struct {
	tables   answers[catalog.Table]
	routines answers[catalog.Routine]
}

// Record returns a catalog that asks another, and notes its answers.
func (l *Lookups) Record(source Catalog) Catalog { return recorder{source, l} }

// RoutineNames yields each name of a routine that was asked for.
func (l *Lookups) RoutineNames() iter.Seq[string] { return maps.Keys(l.routines) }

// Tables returns those that were found.
func (l *Lookups) Tables() []*catalog.Table { return l.tables.found() }

// Routines returns those that were found.
func (l *Lookups) Routines() []*catalog.Routine { return l.routines.found() }

// HoldIn reports whether a catalog gives the very same tables and routines.
func (l *Lookups) HoldIn(source Catalog) bool { return l.hold(source, false) }

// HoldAlikeIn is HoldIn, but also accepts a table or routine that was made again in the same way.
func (l *Lookups) HoldAlikeIn(source Catalog) bool { return l.hold(source, true) }

func (l *Lookups) hold(source Catalog, alike bool) bool {
	return l.tables.hold(source, Catalog.Table, alike) && l.routines.hold(source, Catalog.Routine, alike)
}

// tablesIn reports whether a catalog has tables that differ at most in their names, or in the queries of views.
// It returns those that do, by the ones that they replace.
func (l *Lookups) tablesIn(source Catalog) (tables map[any]any, ok bool) {
	successors, ok := l.tables.successors(source, Catalog.Table, readsAlike)
	tables = map[any]any{}
	for then, now := range successors {
		if then != now {
			tables[then] = now
		}
	}
	return tables, ok
}

func readsAlike(a, b *catalog.Table) bool {
	renamed := *a
	renamed.Name = b.Name
	if a.View != "" && b.View != "" {
		renamed.View = b.View
	}
	return reflect.DeepEqual(&renamed, b)
}

func (l *Lookups) addAll(other Lookups) {
	for name, table := range other.tables {
		l.tables.add(name, table)
	}
	for name, routine := range other.routines {
		l.routines.add(name, routine)
	}
}

// answers go by the names that were asked.
type answers[T any] map[string]*T

func (a *answers[T]) add(name string, answer *T) *T {
	if *a == nil {
		*a = answers[T]{}
	}
	(*a)[name] = answer
	return answer
}

// found returns the answers but for the misses, in the order of their names.
func (a answers[T]) found() (list []*T) {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if a[name] != nil {
			list = append(list, a[name])
		}
	}
	return list
}

// find asks a catalog, which may be nil, once for each name.
func (a *answers[T]) find(source Catalog, ask func(Catalog, string) *T, name string) *T {
	if answer, known := (*a)[name]; known || source == nil {
		return answer
	}
	return a.add(name, ask(source, name))
}

func (a answers[T]) hold(source Catalog, ask func(Catalog, string) *T, alike bool) bool {
	for name, answer := range a {
		if now := ask(source, name); now != answer && (!alike || !reflect.DeepEqual(now, answer)) {
			return false
		}
	}
	return true
}

// successors returns what a catalog now gives in place of each answer. It reports whether that is always the same or alike,
// and one for all the names of an answer. Neither argument of alike is nil.
func (a answers[T]) successors(source Catalog, ask func(Catalog, string) *T, alike func(then, now *T) bool) (map[*T]*T, bool) {
	successors := map[*T]*T{}
	for name, then := range a {
		now := ask(source, name)
		fits := now == then || now != nil && then != nil && alike(then, now)
		if other, seen := successors[then]; !fits || seen && other != now {
			return nil, false
		}
		successors[then] = now
	}
	return successors, true
}

type emptyCatalog struct{}

func (emptyCatalog) Table(string) *catalog.Table     { return nil }
func (emptyCatalog) Routine(string) *catalog.Routine { return nil }

func orEmpty(source Catalog) Catalog {
	if source == nil {
		return emptyCatalog{}
	}
	return source
}

type recorder struct {
	source Catalog
	into   *Lookups
}

func (r recorder) Table(name string) *catalog.Table {
	return r.into.tables.add(name, r.source.Table(name))
}

func (r recorder) Routine(name string) *catalog.Routine {
	return r.into.routines.add(name, r.source.Routine(name))
}
