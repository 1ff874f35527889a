package input

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// ColumnRule is what a project says of a column's values. It holds only once the column is in use.
type ColumnRule struct {
	NotNull bool
	// Allowed, unless it is empty, is all the values that it may have.
	Allowed []value.Value
	Pattern *regexp.Regexp
	// Example matches the Pattern.
	Example func(n int) string
}

// Restrict adds to what is known of a column.
func (t *Table) Restrict(column string, rule ColumnRule) {
	if t.rules == nil {
		t.rules = map[string]ColumnRule{}
	}
	key := strings.ToLower(column)
	known := t.rules[key]
	known.NotNull = known.NotNull || rule.NotNull
	if rule.Allowed != nil {
		known.Allowed = rule.Allowed
	}
	if rule.Pattern != nil {
		known.Pattern, known.Example = rule.Pattern, rule.Example
	}
	t.rules[key] = known
	if f := t.column(column); f != nil {
		f.restrict(known)
	}
}

func (f *Field) restrict(rule ColumnRule) {
	f.Required, f.allowed, f.pattern = f.Required || rule.NotNull, rule.Allowed, rule.Pattern
	for n := 0; rule.Pattern != nil && f.Type.Kind == value.String && n < Samples; n++ {
		f.samples[n] = value.NewString(rule.Example(n))
	}
}

// AddKey says that no two rows agree in some columns.
func (t *Table) AddKey(columns []string) { t.keys = append(t.keys, columns) }

type reference struct {
	columns, referenced []string
	table               string
}

// AddReference says that some columns hold values that another table has, which goes by its full name.
func (t *Table) AddReference(columns []string, table string, referenced []string) {
	t.references = append(t.references, reference{columns, referenced, table})
}

// column returns one that is in use, or nil.
func (t *Table) column(name string) *Field {
	if i := slices.IndexFunc(t.Row.Children, func(f *Field) bool { return strings.EqualFold(f.Name, name) }); i >= 0 {
		return t.Row.Children[i]
	}
	return nil
}

// columns returns nil unless all are in use.
func (t *Table) columns(names []string) (fields []*Field) {
	for _, name := range names {
		f := t.column(name)
		if f == nil {
			return nil
		}
		fields = append(fields, f)
	}
	return fields
}

// IsKey reports whether a field is part of one of its table's keys.
func (f *Field) IsKey() bool {
	return f.Table != nil && slices.ContainsFunc(f.Table.keys, func(key []string) bool { return slices.Contains(f.Table.columns(key), f) })
}

var shardSuffix = lazy.Regexp(`^[\w-]+$`)

// mostText bounds a value, in bytes.
const mostText = 2000

// Fits reports whether a leaf may have a value.
func (f *Field) Fits(v value.Value) bool {
	isText := v.Kind() == value.String
	switch {
	case v.IsNull():
		return !f.Required
	case len(f.allowed) > 0:
		return slices.ContainsFunc(f.allowed, func(other value.Value) bool { return Same(v, other) })
	case isText && (len(v.Str()) > mostText || f.pattern != nil && !f.pattern.MatchString(v.Str())):
		return false
	case isText && f.Name == catalog.TableSuffix:
		return shardSuffix().MatchString(v.Str())
	case v.Kind() == value.Timestamp && f.Name == catalog.PartitionTime:
		return v.Int64()%value.MicrosPerHour == 0
	case f.constraints == nil:
		return true
	}
	fitted, err := f.constraints.Fit(v)
	return err == nil && Same(fitted, v)
}

// The bounds of an input.
const (
	// MostElements is for one table, or another array.
	MostElements = 12
	mostRows     = 40
	// MostTimes is how often a row can be repeated.
	MostTimes = 2001
)

// Mend changes an input as little as it can, so that it keeps to the tables' constraints and the project's checks.
// It reports whether it succeeded. An input that needs no change comes back Identical.
func (s *Shape) Mend(v value.Value) (value.Value, bool) {
	v = s.Root.mend(v)
	for _, t := range s.Tables {
		for _, to := range t.references {
			v = s.addReferenced(v, t, to)
		}
	}
	rows := 0
	for _, t := range s.Tables {
		for _, key := range t.keys {
			var unique bool
			v, unique = t.makeUnique(v, t.columns(key))
			if !unique {
				return v, false
			}
		}
		rows += len(t.Rows.In(v).Items())
	}
	return v, rows <= mostRows
}

func (f *Field) mend(v value.Value) value.Value {
	if v.IsNull() && f.Required || f.IsLeaf() && !f.Fits(v) {
		return f.Sample(0)
	}
	if v.Kind() == value.Array && len(v.Items()) > MostElements {
		v = value.NewArray(v.Items()[:MostElements])
	}
	f.each(v, func(step int, child *Field, part value.Value) {
		if mended := child.mend(part); !mended.Identical(part) {
			v = Set(v, Path{step}, mended)
		}
	})
	return v
}

// keyOf returns "" if any of the columns is NULL.
func keyOf(row value.Value, columns []*Field) string {
	var key []byte
	for _, f := range columns {
		if f.In(row).IsNull() {
			return ""
		}
		key = value.AppendKey(key, f.In(row))
	}
	return string(key)
}

// makeUnique gives a row that repeats a key another value in the last of its columns, or better in one that nothing reads.
func (t *Table) makeUnique(v value.Value, key []*Field) (value.Value, bool) {
	if key == nil {
		return v, true
	}
	changed, taken := key[len(key)-1], map[string]bool{}
	if i := slices.IndexFunc(key, func(f *Field) bool { return f.Unread }); i >= 0 {
		changed = key[i]
	}
	for i, row := range t.Rows.In(v).Items() {
		if t.timesOf(row) > 1 && !slices.ContainsFunc(key, func(f *Field) bool { return t.counts(row, f) }) {
			return v, false
		}
		for n := 0; taken[keyOf(row, key)]; n++ {
			if n == Samples || !changed.IsLeaf() {
				return v, false
			}
			row = Set(row, Path{changed.Slot}, changed.leafSample(n))
			v = Set(v, Path{t.Rows.Slot, i}, row)
		}
		if text := keyOf(row, key); text != "" {
			taken[text] = true
		}
	}
	return v, true
}

// addReferenced adds the rows that a table's reference lacks, if the input has the other table.
func (s *Shape) addReferenced(v value.Value, t *Table, to reference) value.Value {
	other := s.Table(to.table)
	if other == nil {
		return v
	}
	columns, referenced := t.columns(to.columns), other.columns(to.referenced)
	sameTypes := slices.EqualFunc(columns, referenced, func(a, b *Field) bool { return a.Type.Equal(b.Type) })
	if columns == nil || !sameTypes {
		return v
	}
	for _, row := range t.Rows.In(v).Items() {
		key, rows := keyOf(row, columns), other.Rows.In(v).Items()
		if key == "" || slices.ContainsFunc(rows, func(partner value.Value) bool { return keyOf(partner, referenced) == key }) {
			continue
		}
		partner := other.Row.Sample(len(rows))
		for i, f := range referenced {
			partner = Set(partner, Path{f.Slot}, columns[i].In(row))
		}
		v = Append(v, Path{other.Rows.Slot}, partner)
	}
	return v
}
