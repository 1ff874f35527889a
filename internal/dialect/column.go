package dialect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/collation"
	"github.com/bqproof/bqproof/internal/ir"
	"github.com/bqproof/bqproof/internal/value"
)

// ParseColumn reads a column's declaration, such as "STRING(10) DEFAULT 'x' NOT NULL". NOT NULL may also come before DEFAULT.
func ParseColumn(name, declaration string) (ir.TableColumn, error) {
	for _, simple := range simpleTypes {
		if strings.EqualFold(declaration, simple.ours.Kind.String()) {
			return ir.TableColumn{Name: name, Type: simple.ours}, nil
		}
	}
	a := &analysis{prefix: "CREATE TABLE t (c ", text: notNullLast(declaration), suffix: "\n)"}
	column, err := analyze(a, func(a *analysis) ir.TableColumn {
		return remember(a.workspace, a.columns, declaration, func() ir.TableColumn {
			a.survey()
			return resolve(a, gs.AnalyzeStatement, func(c *converter, node gs.ResolvedNode) ir.TableColumn {
				create, ok := node.(*gs.ResolvedCreateTableStmt)
				if !ok || must(create.ColumnDefinitionListSize()) != 1 {
					refuse(0, "Expected the declaration of one column")
				}
				return c.columnDefinition(must(create.ColumnDefinitionList())[0])
			})
		})
	})
	column.Name = name
	return column, err
}

// notNullLast turns "NOT NULL DEFAULT x" into the order that the grammar has.
func notNullLast(declaration string) string {
	var last [2]token
	for t := range tokens(declaration) {
		if last[0].is("NOT") && last[1].is("NULL") && t.is("DEFAULT") {
			return declaration[:last[0].start] + strings.Repeat(" ", t.start-last[0].start) + declaration[t.start:] + "\nNOT NULL"
		}
		last = [2]token{last[1], t}
	}
	return declaration
}

// Declaration spells a column's type and constraints, without its name and DEFAULT.
func Declaration(column ir.TableColumn) string { return declaration(column.Type, column.Constraints) }

func declaration(t *value.Type, c *ir.Constraints) string {
	if c == nil {
		return t.String()
	}
	text := t.Kind.String()
	switch {
	case t.Elem != nil:
		text += "<" + declaration(t.Elem, childConstraints(c, 0)) + ">"
	case t.Kind == value.Struct:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			if fields[i] = declaration(field.Type, childConstraints(c, i)); field.Name != "" {
				fields[i] = value.QuoteName(field.Name) + " " + fields[i]
			}
		}
		text += "<" + strings.Join(fields, ", ") + ">"
	case c.MaxLength > 0:
		text += fmt.Sprintf("(%d)", c.MaxLength)
	case c.Precision > 0 && c.Scale > 0:
		text += fmt.Sprintf("(%d, %d)", c.Precision, c.Scale)
	case c.Precision > 0:
		text += fmt.Sprintf("(%d)", c.Precision)
	}
	if c.Collation != "" {
		text += " COLLATE " + value.QuoteString(c.Collation)
	}
	if c.NotNull {
		text += " NOT NULL"
	}
	return text
}

func childConstraints(c *ir.Constraints, index int) *ir.Constraints {
	if c == nil || index >= len(c.Children) {
		return nil
	}
	return c.Children[index]
}

// nonEmpty returns nil for constraints that add nothing.
func nonEmpty(c ir.Constraints) *ir.Constraints {
	if !slices.ContainsFunc(c.Children, func(child *ir.Constraints) bool { return child != nil }) {
		if c.Children = nil; !c.NotNull && c.MaxLength == 0 && c.Precision == 0 && c.Collation == "" {
			return nil
		}
	}
	return &c
}

func childTypes(t *value.Type) []*value.Type {
	if t.Kind == value.Array {
		return []*value.Type{t.Elem}
	}
	return each(t.Fields, func(field value.Field) *value.Type { return field.Type })
}

func (c *converter) columnDefinition(node *gs.ResolvedColumnDefinition) ir.TableColumn {
	column := ir.TableColumn{Name: must(node.Name()), Type: c.typeOf(must(node.Type()))}
	column.Constraints = cmp.Or(c.annotations(must(node.Annotations()), column.Type), c.columnCollation(must(node.Column())))
	if fallback := must(node.DefaultValue()); fallback != nil {
		column.Default = must(fallback.Sql())
	}
	return column
}

func (c *converter) annotations(node *gs.ResolvedColumnAnnotations, t *value.Type) *ir.Constraints {
	if node == nil {
		return nil
	}
	constraints := *cmp.Or(typeParameters(must(node.TypeParameters())), &ir.Constraints{})
	constraints.NotNull, constraints.Collation = must(node.NotNull()), c.collationLiteral(must(node.CollationName()))
	if _, ok := c.option(must(node.OptionList()), "rounding_mode"); ok {
		c.unsupported(node, "the rounding_mode option")
	}
	types := childTypes(t)
	constraints.Children = make([]*ir.Constraints, len(types))
	for i, child := range must(node.ChildList()) {
		constraints.Children[i] = c.annotations(child, types[i])
	}
	return nonEmpty(constraints)
}

func (c *converter) collationLiteral(node gs.ResolvedExprNode) string {
	name, ok := c.expr(node).(*ir.Literal)
	if !ok {
		return ""
	}
	if err := collation.Check(name.Value.Str()); err != nil {
		fail(c.span(node).Start, err)
	}
	return name.Value.Str()
}

func typeParameters(parameters *gs.TypeParameters) *ir.Constraints {
	if parameters == nil || must(parameters.IsEmpty()) {
		return nil
	}
	return decodeParameters(message(must(parameters.SerializeAsString())))
}

// decodeParameters reads a TypeParametersProto.
func decodeParameters(parameters message) *ir.Constraints {
	var constraints ir.Constraints
	for field := range parameters.fields() {
		switch field.id {
		case 1:
			constraints.MaxLength = int64(field.bytes.field(1).number)
		case 2:
			constraints.Precision, constraints.Scale = int64(field.bytes.field(1).number), int64(field.bytes.field(3).number)
		case 100:
			constraints.Children = append(constraints.Children, decodeParameters(field.bytes))
		}
	}
	return nonEmpty(constraints)
}

// finishColumn checks that a table can store a column, and gives it the table's collation.
func (c *converter) finishColumn(node gs.ResolvedNode, table *ir.Table, column *ir.TableColumn) {
	for _, prefix := range [...]string{"_TABLE_", "_FILE_", "_PARTITION", "_ROW_TIMESTAMP", "__ROOT__", "_COLIDENTIFIER"} {
		if strings.HasPrefix(strings.ToUpper(column.Name), prefix) {
			c.refuse(node, "Invalid field name %q. Field names are not allowed to start with the (case-insensitive) prefix %s", column.Name, prefix)
		}
	}
	if table.Collation != "" {
		column.Constraints = withCollation(column.Type, column.Constraints, table.Collation)
	}
}

func withCollation(t *value.Type, c *ir.Constraints, name string) *ir.Constraints {
	constraints := *cmp.Or(c, &ir.Constraints{})
	if t.Kind == value.String {
		constraints.Collation = cmp.Or(constraints.Collation, name)
	}
	constraints.Children = nil
	for i, child := range childTypes(t) {
		constraints.Children = append(constraints.Children, withCollation(child, childConstraints(c, i), name))
	}
	return nonEmpty(constraints)
}
