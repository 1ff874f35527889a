// Package storage holds datasets, tables and routines in memory.
//
// Start at Store. What it hands out is immutable: a change makes a new Table and swaps it in,
// so a query reads a snapshot without a lock, and a transaction is a set of swaps.
package storage

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/syntax"
)

type dataset struct {
	catalog.StoredDataset
	tables   map[string]*Table
	routines map[string]*catalog.StoredRoutine
}

// Store is a set of datasets. It is safe for concurrent use.
type Store struct {
	clock    func() time.Time
	mutex    sync.RWMutex
	datasets map[catalog.Name]*dataset
}

// New returns an empty store, whose datasets are stamped by a clock.
func New(clock func() time.Time) *Store {
	return &Store{clock: clock, datasets: map[catalog.Name]*dataset{}}
}

// Clone returns a store that holds the same, and changes by itself.
func (s *Store) Clone() *Store {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	clone := New(s.clock)
	for name, d := range s.datasets {
		clone.datasets[name] = &dataset{d.StoredDataset, maps.Clone(d.tables), maps.Clone(d.routines)}
	}
	return clone
}

// CreateDataset adds an empty dataset, which is in the default location unless it says otherwise.
func (s *Store) CreateDataset(description catalog.Dataset) (catalog.StoredDataset, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.datasets[description.Name] != nil {
		return catalog.StoredDataset{}, catalog.ExistsError(syntax.Schema, description.Name)
	}
	description.Location = cmp.Or(description.Location, catalog.DefaultLocation)
	now := s.clock()
	created := &dataset{
		StoredDataset: catalog.StoredDataset{Dataset: &description, Created: now, Modified: now},
		tables:        map[string]*Table{}, routines: map[string]*catalog.StoredRoutine{},
	}
	s.datasets[description.Name] = created
	return created.StoredDataset, nil
}

// AlterDataset replaces one description of a dataset with the next.
func (s *Store) AlterDataset(before, after *catalog.Dataset) error {
	return s.write(before.Name, func(d *dataset) error {
		if d.Dataset != before {
			return ErrConflict
		}
		d.Dataset, d.Modified = after, s.clock()
		return nil
	})
}

// Dataset describes a dataset.
func (s *Store) Dataset(name catalog.Name) (catalog.StoredDataset, error) {
	return read(s, name, func(d *dataset) (catalog.StoredDataset, error) { return d.StoredDataset, nil })
}

// Datasets lists a project's datasets by name.
func (s *Store) Datasets(project string) []catalog.StoredDataset {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	var list []catalog.StoredDataset
	for name, d := range s.datasets {
		if name.Project == project {
			list = append(list, d.StoredDataset)
		}
	}
	slices.SortFunc(list, func(a, b catalog.StoredDataset) int { return cmp.Compare(a.Name.Dataset, b.Name.Dataset) })
	return list
}

// HasDatasetAbroad reports whether a project has one outside the default location.
func (s *Store) HasDatasetAbroad(project string) bool {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	for name, d := range s.datasets {
		if name.Project == project && d.Location != catalog.DefaultLocation {
			return true
		}
	}
	return false
}

// Projects lists the projects that have a dataset, in order.
func (s *Store) Projects() []string {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	var projects []string
	for name := range s.datasets {
		projects = append(projects, name.Project)
	}
	slices.Sort(projects)
	return slices.Compact(projects)
}

// Contents returns what a system view describes, by its full name. A region may have no datasets, but a named one must exist.
func (s *Store) Contents(view catalog.Name) (contents catalog.Contents, err error) {
	for _, d := range s.Datasets(view.Project) {
		if !view.Covers(d.Dataset) {
			continue
		}
		// A dataset that was just dropped has nothing.
		tables, _ := s.Tables(d.Name)
		routines, _ := s.Routines(d.Name)
		contents.Datasets = append(contents.Datasets, d)
		for _, table := range tables {
			contents.Tables = append(contents.Tables, table.StoredTable)
		}
		for _, routine := range routines {
			contents.Routines = append(contents.Routines, *routine)
		}
	}
	if _, isRegional := view.Region(); !isRegional && contents.Datasets == nil {
		err = catalog.NotFoundError(syntax.Schema, view.Parent())
	}
	return contents, err
}

// DeleteDataset removes a dataset, which must be empty unless withContents is set.
func (s *Store) DeleteDataset(name catalog.Name, withContents bool) error {
	return s.write(name, func(d *dataset) error {
		if !withContents && len(d.tables)+len(d.routines) > 0 {
			return catalog.NotEmptyError(name)
		}
		delete(s.datasets, name)
		return nil
	})
}

// Table returns a table or view as it is now.
func (s *Store) Table(name catalog.Name) (*Table, error) {
	return read(s, name, func(d *dataset) (*Table, error) { return find(d.tables, syntax.Table, name) })
}

// Tables lists a dataset's tables and views by name.
func (s *Store) Tables(name catalog.Name) ([]*Table, error) {
	return read(s, name, func(d *dataset) ([]*Table, error) { return sorted(d.tables), nil })
}

// PutTable stores a table under its name, which must be free unless replace is set.
func (s *Store) PutTable(table *Table, replace bool) error {
	return s.write(table.Name, func(d *dataset) error { return put(d.tables, syntax.Table, table.Name, table, replace) })
}

// DeleteTable removes a table or view.
func (s *Store) DeleteTable(name catalog.Name) error {
	return s.write(name, func(d *dataset) error { return remove(d.tables, syntax.Table, name) })
}

// Routine returns a function or procedure.
func (s *Store) Routine(name catalog.Name) (*catalog.StoredRoutine, error) {
	return read(s, name, func(d *dataset) (*catalog.StoredRoutine, error) { return find(d.routines, syntax.Function, name) })
}

// Routines lists a dataset's routines by name.
func (s *Store) Routines(name catalog.Name) ([]*catalog.StoredRoutine, error) {
	return read(s, name, func(d *dataset) ([]*catalog.StoredRoutine, error) { return sorted(d.routines), nil })
}

// PutRoutine stores a routine under its name, which must be free unless replace is set.
func (s *Store) PutRoutine(routine *catalog.StoredRoutine, replace bool) error {
	return s.write(routine.Name, func(d *dataset) error { return put(d.routines, syntax.Function, routine.Name, routine, replace) })
}

// AlterRoutine replaces one version of a routine with the next.
func (s *Store) AlterRoutine(before, after *catalog.StoredRoutine) error {
	return s.write(before.Name, func(d *dataset) error {
		if d.routines[before.Name.Object] != before {
			return ErrConflict
		}
		d.routines[before.Name.Object] = after
		return nil
	})
}

// DeleteRoutine removes a function or procedure.
func (s *Store) DeleteRoutine(name catalog.Name) error {
	return s.write(name, func(d *dataset) error { return remove(d.routines, syntax.Function, name) })
}

// Change replaces one version of a table with the next.
type Change struct{ Before, After *Table }

// ErrConflict says that a table or dataset changed after it was read.
var ErrConflict = errors.New("concurrent update")

// Commit makes all the changes, or none if any table is no longer as it was before.
func (s *Store) Commit(changes ...Change) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, change := range changes {
		name := change.Before.Name
		if d := s.datasets[name.Parent()]; d == nil || d.tables[name.Object] != change.Before {
			return fmt.Errorf("Could not serialize access to table %s due to %w", name.ID(), ErrConflict)
		}
	}
	for _, change := range changes {
		name := change.Before.Name
		s.datasets[name.Parent()].tables[name.Object] = change.After
	}
	return nil
}

func read[T any](s *Store, name catalog.Name, get func(*dataset) (T, error)) (T, error) {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	d := s.datasets[name.Parent()]
	if d == nil {
		var none T
		return none, catalog.NotFoundError(syntax.Schema, name.Parent())
	}
	return get(d)
}

func (s *Store) write(name catalog.Name, change func(*dataset) error) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	d := s.datasets[name.Parent()]
	if d == nil {
		return catalog.NotFoundError(syntax.Schema, name.Parent())
	}
	return change(d)
}

func find[T any](objects map[string]*T, kind syntax.ObjectKind, name catalog.Name) (*T, error) {
	if object := objects[name.Object]; object != nil {
		return object, nil
	}
	return nil, catalog.NotFoundError(kind, name)
}

func put[T any](objects map[string]*T, kind syntax.ObjectKind, name catalog.Name, object *T, replace bool) error {
	if !replace && objects[name.Object] != nil {
		return catalog.ExistsError(kind, name)
	}
	objects[name.Object] = object
	return nil
}

func remove[T any](objects map[string]*T, kind syntax.ObjectKind, name catalog.Name) error {
	_, err := find(objects, kind, name)
	delete(objects, name.Object)
	return err
}

func sorted[T any](objects map[string]*T) []*T {
	list := make([]*T, 0, len(objects))
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		list = append(list, objects[name])
	}
	return list
}
