package dialect

import (
	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/sql/dialect/workaround"
	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/value"
)

func literal(v value.Value, t *value.Type) *ir.Literal {
	return &ir.Literal{Typed: ir.Typed{Type: t}, Value: v}
}

func (c *converter) literal(node *gs.ResolvedLiteral) ir.Expr {
	t := c.typeOf(must(node.Type()))
	v := c.valueOf(must(node.Value()), t)
	if t.Contains(value.Numeric, value.BigNumeric) && holds(v, isLostDecimal) {
		c.check(node, checkExponents(c.span(node).In(c.text), t))
	}
	if t.Contains(value.Float64) && holds(v, isZero) {
		v = signZeros(v, c.span(node).In(c.text))
	}
	c.sawEpoch = c.sawEpoch || c.date && holds(v, isEpoch)
	if c.zone() != nil && t.Contains(value.Timestamp) {
		span := c.span(node)
		v = rezone(v, span.In(c.text), c.zone(), span.Start)
	}
	return literal(v, t)
}

func (c *converter) valueOf(v *gs.Value, t *value.Type) value.Value {
	switch {
	case must(v.IsNull()):
		return value.Value{}
	case t == enumType:
		return value.NewString(must(v.EnumDisplayName()))
	case t.Kind == value.Int64:
		return value.NewInt64(must(v.Int64Value()))
	case t.Kind == value.String:
		return value.NewString(must(v.StringValue()))
	case t.Kind == value.Bool:
		return value.NewBool(must(v.BoolValue()))
	}
	proto := must(gs.NewValueProto())
	defer workaround.FreeValueProto(proto)
	check(v.Serialize(proto))
	return decodeValue(workaround.Message(must(proto.SerializeAsString())), t)
}
