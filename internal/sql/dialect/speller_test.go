package dialect

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// speller writes out a tree, with its columns numbered in the order of their first use.
type speller struct {
	strings.Builder
	ids     map[int64]int
	origins map[int]string // of the columns of tables
}

func (s *speller) spell(v reflect.Value) {
	if !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil() {
		s.WriteString("nil ")
		return
	}
	switch node := v.Interface().(type) {
	case *ir.Literal:
		s.WriteString(value.Literal(node.Value, node.Type) + ":" + node.Type.String() + " ")
	case *catalog.Table:
		fmt.Fprintf(s, "%p ", node)
	case *value.Type:
		s.WriteString(node.String() + " ")
	case *ir.Function:
		s.WriteString(node.Routine.Name + " ")
		s.WriteString(spell(node.Body, nil))
	case *ir.CTEScan: // whose name depends on the others of the statement
		s.spell(reflect.ValueOf([]any{node.Columns, node.CTE.Query}))
	case *ir.SetScan:
		s.spell(reflect.ValueOf([]any{node.Columns, node.Operator, node.Inputs, node.Collations}))
	case ir.Relation: // of any other scan, which may list columns that nothing reads
	case *ir.CTE:
		s.spell(reflect.ValueOf(node.Query))
	case ir.Column:
		s.spell(reflect.ValueOf(reference(node)))
	case *ir.ColumnRef:
		if s.ids[int64(node.ID)] == 0 {
			s.ids[int64(node.ID)] = len(s.ids) + 1
		}
		fmt.Fprint(s, "#", s.ids[int64(node.ID)], s.origins[node.ID], node.Type, " ")
	case *ir.TableScan:
		fmt.Fprintf(s, "%p ", node.Table)
		for i, column := range node.Columns {
			s.origins[column.ID] = fmt.Sprint(node.Table.Name, node.Indexes[i])
		}
	default:
		s.spellParts(v)
	}
}

func (s *speller) spellParts(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		s.spell(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			s.spell(v.Index(i))
		}
	case reflect.Struct:
		s.WriteString(v.Type().Name() + "{")
		for _, field := range v.Fields() {
			s.spell(field)
		}
		s.WriteString("} ")
	default:
		fmt.Fprint(s, v.Interface(), " ")
	}
}

func spell(tree any, err error) string {
	if err != nil {
		return fmt.Sprintf("error: %#v %v", reflect.ValueOf(err).Elem().Field(0).Interface(), err)
	}
	s := &speller{ids: map[int64]int{}, origins: map[int]string{}}
	s.spell(reflect.ValueOf(tree))
	if statement, ok := tree.(*ir.QueryStatement); ok {
		fmt.Fprint(s, value.StructOf(statement.Query.Fields()...))
	}
	return s.String()
}

// holdToPlain compares a statement's analysis with one that takes no shortcut, and reports whether there was one to take.
func holdToPlain(t *testing.T, sql string, scope Scope) (short bool) {
	t.Helper()
	want := spell(analyze(&analysis{text: sql, scope: scope}, (*analysis).wholeStatement))
	if got := spell(Analyze(sql, scope)); got != want {
		same := 0
		for same < min(len(got), len(want)) && got[same] == want[same] {
			same++
		}
		from := max(same-80, 0)
		t.Errorf("%s:\n got …%.240s\nwant …%.240s", sql, got[from:], want[from:])
	}
	tree, _ := analyze(&analysis{text: sql, scope: scope}, (*analysis).shortcut)
	return tree != nil
}
