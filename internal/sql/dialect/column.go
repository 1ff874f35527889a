package dialect

import (
	"cmp"
	"slices"
	"strings"

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/collation"
	"github.com/bqproof/bqproof/internal/sql/dialect/workaround"
	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// ParseColumn reads a column's declaration, such as "STRING(10) DEFAULT 'x' NOT NULL". NOT NULL may also come before DEFAULT.
func ParseColumn(name, declaration string) (catalog.Column, error) {
	if t := readType(declaration); t != nil {
		return catalog.Column{Name: name, Type: t}, nil
	}
	return analyzeColumn(name, declaration)
}

func analyzeColumn(name, declaration string) (catalog.Column, error) {
	a := &analysis{prefix: "CREATE TABLE t (c ", text: notNullLast(declaration), suffix: "\n)"}
	column, err := analyze(a, func(a *analysis) catalog.Column {
		return remember(a.workspace, a.columns, declaration, func() catalog.Column {
			a.survey()
			return resolve(a, gs.AnalyzeStatement, func(c *converter, node gs.ResolvedNode) catalog.Column {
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

func childTypes(t *value.Type) []*value.Type {
	if t.Kind == value.Array {
		return []*value.Type{t.Elem}
	}
	return each(t.Fields, func(field value.Field) *value.Type { return field.Type })
}

func (c *converter) columnDefinition(node *gs.ResolvedColumnDefinition) catalog.Column {
	column := catalog.Column{Name: must(node.Name()), Type: c.typeOf(must(node.Type()))}
	if must(node.IsHidden()) {
		c.refuse(node, "HIDDEN columns are not supported")
	}
	annotations := must(node.Annotations())
	column.Constraints = cmp.Or(c.annotations(annotations, column.Type), c.columnCollation(must(node.Column())))
	column.Description = c.columnDescription(annotations, column.Type)
	if fallback := must(node.DefaultValue()); fallback != nil {
		column.Default = c.defaultValue(column, fallback)
	}
	return column
}

// defaultValue checks a column's DEFAULT, and returns its text.
func (c *converter) defaultValue(column catalog.Column, node *gs.ResolvedColumnDefaultValue) string {
	expr := c.expr(must(node.Expression()))
	if !isDefault(expr) {
		c.check(node, catalog.ErrDefaultExpression)
	}
	if expr.ResultType().Kind == value.Array && holdsNull(expr) {
		c.refuse(node, "The default value of an array cannot be NULL, or have a NULL element")
	}
	if constant, ok := expr.(*ir.Literal); ok {
		c.check(node, column.CheckDefault(constant.Value))
	}
	return must(node.Sql())
}

// isDefault reports whether an expression is made only of literals, and of the functions that a DEFAULT can call.
func isDefault(expr ir.Expr) bool {
	isOther := func(inner ir.Expr) bool { return !isDefault(inner) }
	switch expr := expr.(type) {
	case *ir.Literal:
		return true
	case *ir.Cast:
		return isDefault(expr.Operand)
	case *ir.MakeStruct:
		return !slices.ContainsFunc(expr.Fields, isOther)
	case *ir.Call:
		return (expr.Name == "$make_array" || expr.Name == "$interval" || catalog.IsDefaultFunction(expr.Name)) &&
			!slices.ContainsFunc(expr.Args, isOther)
	}
	return false
}

// holdsNull reports whether an array is written as NULL, or with a NULL element.
func holdsNull(array ir.Expr) bool {
	switch array := array.(type) {
	case *ir.Literal:
		return array.Value.IsNull() || slices.ContainsFunc(array.Value.Items(), value.Value.IsNull)
	case *ir.Call:
		return array.Name == "$make_array" && slices.ContainsFunc(array.Args, func(element ir.Expr) bool {
			constant, ok := element.(*ir.Literal)
			return ok && constant.Value.IsNull()
		})
	}
	return false
}

func (c *converter) annotations(node *gs.ResolvedColumnAnnotations, t *value.Type) *catalog.Constraints {
	if node == nil {
		return nil
	}
	constraints := typeParameters(must(node.TypeParameters())).OrZero()
	constraints.NotNull, constraints.Collation = must(node.NotNull()), c.collationLiteral(must(node.CollationName()))
	if constraints.NotNull && t.Kind == value.Array {
		c.refuse(node, "NOT NULL cannot be applied to an ARRAY")
	}
	c.checkColumnOptions(must(node.OptionList()), t)
	constraints.Rounding = c.roundingMode(must(node.OptionList()), "")
	types := childTypes(t)
	constraints.Children = make([]*catalog.Constraints, len(types))
	for i, child := range must(node.ChildList()) {
		constraints.Children[i] = c.annotations(child, types[i])
	}
	return constraints.OrNil()
}

func (c *converter) columnDescription(node *gs.ResolvedColumnAnnotations, t *value.Type) (description catalog.Description) {
	if node == nil {
		return description
	}
	description.Text = c.describedAs(must(node.OptionList()), "")
	for i, child := range must(node.ChildList()) {
		switch inner := c.columnDescription(child, childTypes(t)[i]); {
		case t.Kind == value.Array:
			description.Fields = inner.Fields
		case inner.Text != "" || inner.Fields != nil:
			if description.Fields == nil {
				description.Fields = make([]catalog.Description, len(t.Fields))
			}
			description.Fields[i] = inner
		}
	}
	return description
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

func typeParameters(parameters *gs.TypeParameters) *catalog.Constraints {
	if parameters == nil || must(parameters.IsEmpty()) {
		return nil
	}
	return decodeParameters(workaround.Message(must(parameters.SerializeAsString())))
}
