package checks

import (
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// Alone returns a check without its rules, under which a rule's samples show no column that only another rule names.
func Alone(check *suite.Check) *suite.Check {
	alone := *check
	alone.Rules = nil
	return &alone
}

// shown is what samples show of a row: the Whole of it, or else some Columns.
type shown struct {
	Whole   bool
	Columns []string
}

// shown returns by default the check's groups and unique keys, and the columns and fields that the probe's rules name,
// since any other would be billed, and would be copied into reports.
func (b *builder) shown() *shown {
	var whole selection
	switch sample := b.check.Sample; {
	case b.table.name == ResultTable || len(sample) == 1 && sample[0].Value == "*":
		return &shown{Whole: true}
	case sample != nil:
		b.plainColumns(b.table, sample, "sample") // for its mistakes
		for _, path := range sample {
			whole.add(strings.Split(path.Value, "."))
		}
	default:
		for _, path := range b.namedPaths() {
			whole.add(b.table.showable(path))
		}
	}
	return &shown{Columns: whole.spell(row)}
}

func (b *builder) namedPaths() []string {
	paths := texts(b.check.GroupBy)
	for _, rule := range b.check.Rules {
		if key, ok := rule.Test.(*suite.Unique); ok && rule.Skip == "" {
			paths = append(paths, texts(key.Columns)...)
		}
	}
	for _, rule := range b.rules {
		paths = append(paths, ruleFor(rule).sampled(b)...)
	}
	return paths
}

// showable returns the names of a path up to its first array. It gives none for a pseudo-column, or for what the table surely lacks.
func (t table) showable(path string) (names []string) {
	owner := t.schema
	for part := range strings.SplitSeq(path, ".") {
		name, isArray := strings.CutSuffix(part, "[]")
		var typ *value.Type
		if owner != nil && owner.FieldIndex(name) >= 0 {
			typ = owner.Fields[owner.FieldIndex(name)].Type
		} else if t.certain && owner != nil && owner.Kind != value.JSON {
			return nil
		}
		if names == nil && catalog.PseudoType(name) != nil {
			return nil
		}
		names, owner = append(names, name), typ
		if isArray || typ != nil && typ.Kind == value.Array {
			break
		}
	}
	return names
}

// A selection is a row or a field, of which a sample shows the whole or else some fields.
type selection struct {
	name    string
	isWhole bool
	fields  []*selection
}

func (s *selection) add(path []string) {
	for _, name := range path {
		at := slices.IndexFunc(s.fields, func(field *selection) bool { return strings.EqualFold(field.name, name) })
		if at < 0 {
			at, s.fields = len(s.fields), append(s.fields, &selection{name: name})
		}
		s = s.fields[at]
	}
	s.isWhole = s.isWhole || len(path) > 0
}

// spell returns the SQL for each of its fields, given its own.
func (s *selection) spell(sql string) (fields []string) {
	for _, field := range s.fields {
		name := value.QuoteName(field.name)
		if field.isWhole {
			fields = append(fields, sql+"."+name)
		} else {
			fields = append(fields, "STRUCT("+strings.Join(field.spell(sql+"."+name), ", ")+") AS "+name)
		}
	}
	return fields
}
