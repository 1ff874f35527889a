package suite

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
)

// Decimal is a number in plain digits, such as -0.25, that a BIGNUMERIC holds exactly. The empty one is 0.
type Decimal string

func (d Decimal) String() string { return cmp.Or(string(d), "0") }

func (d Decimal) rat() *big.Rat {
	if number, ok := new(big.Rat).SetString(string(d)); ok {
		return number
	}
	return new(big.Rat)
}

// Compare returns -1, 0 or +1 as d is less than, equal to or greater than another.
func (d Decimal) Compare(other Decimal) int { return d.rat().Cmp(other.rat()) }

var decimalForm = lazy.Regexp(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$`)

// parseDecimal takes up to 38 digits on either side of the point.
func parseDecimal(text string) (Decimal, bool) {
	const mostDigits = 38
	text = strings.ReplaceAll(text, "_", "")
	if !decimalForm().MatchString(text) {
		return "", false
	}
	number := Decimal(text).rat()
	places, _ := number.FloatPrec()
	digits := number.FloatString(places)
	whole, _, _ := strings.Cut(strings.TrimPrefix(digits, "-"), ".")
	return Decimal(digits), places <= mostDigits && len(whole) <= mostDigits
}

// Tolerance is how far a value may lie beyond a bound: by an amount, or by a percentage of that bound. Its zero value is none.
type Tolerance struct {
	Amount  Decimal
	Percent bool
}

// String spells it as a suite does.
func (t Tolerance) String() string {
	if t.Percent {
		return t.Amount.String() + "%"
	}
	return t.Amount.String()
}

func (t Tolerance) node() *Node { return bare(t.String()) }

// mayBeBelow reports whether it allows less than another, for some bound.
func (t Tolerance) mayBeBelow(other Tolerance) bool {
	return other.Amount != "" && (t.Percent != other.Percent || t.Amount.Compare(other.Amount) < 0)
}

func (r ruleReader) tolerance(absent Tolerance) Tolerance {
	node := r.node.Get("tolerance")
	if node == nil {
		return absent
	}
	text, percent := strings.CutSuffix(node.Text, "%")
	amount, ok := parseDecimal(strings.TrimSpace(text))
	if !ok || amount.Compare("") < 0 {
		r.mismatch(node, "tolerance", "an amount, 0 or more, or a percentage such as 0.5%")
	}
	if !ok || amount.Compare("") <= 0 {
		return Tolerance{}
	}
	return Tolerance{amount, percent}
}

// Bounds are those of a count or a metric, both ends included. They have Equals, or else Min, Max or both.
type Bounds struct {
	Min, Max, Equals *Bound
	Tolerance        Tolerance
}

// Bound is a Number or, if Table is set, the same measure of that table.
type Bound struct {
	Number Decimal
	Table  *Text
	Where  *SQL // narrows Table
	// Value, unless it is nil, is the metric of Table in place of the rule's own.
	Value *SQL
}

// boundSettings are those of a rule with Bounds, each of which has this shape.
func boundSettings(bound shape) []ruleSetting {
	return []ruleSetting{
		{"min", bound, optional}, {"max", bound, optional}, {"equals", bound, optional}, {"tolerance", textShape, optional},
	}
}

// ReadsTables reports whether any bound comes from a table.
func (b Bounds) ReadsTables() bool {
	return slices.ContainsFunc(b.all(), func(bound *Bound) bool { return bound.Table != nil })
}

func (b Bounds) all() []*Bound {
	return slices.DeleteFunc([]*Bound{b.Min, b.Max, b.Equals}, func(bound *Bound) bool { return bound == nil })
}

func (b Bounds) expressions() (all []*SQL) {
	for _, bound := range b.all() {
		all = append(all, bound.Where, bound.Value)
	}
	return all
}

func (b Bounds) ends(w *writer) []Field {
	return []Field{entry("min", w.bound(b.Min)), entry("max", w.bound(b.Max)), entry("equals", w.bound(b.Equals))}
}

func (b Bounds) thresholds(w *writer) []Field {
	return append(b.ends(w), entry("tolerance", b.Tolerance.node()))
}

func (b Bounds) entries(w *writer) []Field {
	return append(b.ends(w), entry("tolerance", changed(b.Tolerance, Tolerance{}, Tolerance.node)))
}

// mayBeNarrower reports whether some value could break these bounds and keep the others.
func (b Bounds) mayBeNarrower(other Bounds) bool {
	differs := func(own, others *Bound, inwards ...int) bool {
		return own != nil && own.Table == nil &&
			(others == nil || others.Table != nil || slices.Contains(inwards, own.Number.Compare(others.Number)))
	}
	return differs(b.Min, other.Min, +1) || differs(b.Max, other.Max, -1) || differs(b.Equals, other.Equals, -1, +1) ||
		b.Tolerance.mayBeBelow(other.Tolerance)
}

// bounds reads those of a rule. A bound is a number, or a mapping with tableKeys.
func (r ruleReader) bounds(number func(node *Node, key string) Decimal, tableKeys ...string) Bounds {
	bound := func(key string) *Bound {
		node := r.node.Get(key)
		if node == nil {
			return nil
		}
		if node.Kind != Mapping {
			return &Bound{Number: number(node, key)}
		}
		r.object(node, key, tableKeys...)
		return &Bound{
			Table: r.optionalText(r.required(node, key, "table"), "table"),
			Where: r.sql(node.Get("where"), "where"), Value: r.sql(node.Get("value"), "value"),
		}
	}
	var b Bounds
	isSound := r.sound(func() { b = Bounds{bound("min"), bound("max"), bound("equals"), r.tolerance(Tolerance{})} })
	switch {
	case b.Equals != nil:
		r.refuseKeys(r.node, `a rule with "equals"`, "min", "max")
	case b.Min == nil && b.Max == nil:
		r.addf(r.node.Pos, `%s needs "min", "max" or "equals"`, r.key)
	case isSound && b.Min != nil && b.Max != nil && !b.ReadsTables() && b.Min.Number.Compare(b.Max.Number) > 0:
		r.addf(r.node.Pos, "min is greater than max")
	}
	return b
}

func (w *writer) bound(bound *Bound) *Node {
	switch {
	case bound == nil:
		return nil
	case bound.Table == nil:
		return bare(bound.Number.String())
	}
	return mapping(entry("table", word(bound.Table.Value)), entry("value", w.sqlText(bound.Value)), entry("where", w.sqlText(bound.Where)))
}
