package plan

import (
	"slices"

	"github.com/bqproof/bqproof/internal/ir"
	"github.com/bqproof/bqproof/internal/value"
)

// condition is a planned predicate, and the equalities that it implies.
type condition struct {
	test       expr // nil if there is no predicate
	equalities []equality
}

// equality is a conjunct a = b, by which rows can be looked up.
type equality struct {
	sides     [2]operand
	collate   collator
	matchNull bool // IS NOT DISTINCT FROM
}

type operand struct {
	eval   expr
	inputs []*cell
}

func (p *planner) condition(e ir.Expr) (c condition) {
	if e == nil {
		return c
	}
	var tests []expr
	for _, conjunct := range conjuncts(e, nil) {
		tests = append(tests, p.conjunct(conjunct, &c))
	}
	if c.test = tests[0]; len(tests) > 1 {
		c.test = connective(tests, false)
	}
	return c
}

func conjuncts(e ir.Expr, list []ir.Expr) []ir.Expr {
	call, ok := e.(*ir.Call)
	if !ok || call.Name != "$and" {
		return append(list, e)
	}
	for _, arg := range call.Args {
		list = conjuncts(arg, list)
	}
	return list
}

// conjunct plans a predicate, and adds it to the condition's equalities if it is one.
func (p *planner) conjunct(e ir.Expr, c *condition) expr {
	call, ok := e.(*ir.Call)
	if !ok || call.Name != "$equal" && call.Name != "$is_not_distinct_from" ||
		call.Args[0].ResultType().Kind != call.Args[1].ResultType().Kind {
		return p.expr(e)
	}
	equal := equality{collate: p.collator(call.Collation), matchNull: call.Name != "$equal"}
	usable := true
	for i := range equal.sides {
		side := &equal.sides[i]
		side.inputs = p.inputs(func() { side.eval = p.expr(call.Args[i]) })
		if _, literal := call.Args[i].(*ir.Literal); !literal && len(side.inputs) == 0 {
			side.eval = p.cached(side.eval, nil)
		}
		usable = usable && len(side.inputs) > 0 && !slices.Contains(side.inputs, p.volatile)
	}
	if usable {
		c.equalities = append(c.equalities, equal)
	}
	return p.call(call, []expr{equal.sides[0].eval, equal.sides[1].eval})
}

func (o operand) readsOnly(cells []*cell) bool {
	return !slices.ContainsFunc(o.inputs, func(c *cell) bool { return !slices.Contains(cells, c) })
}

func (o operand) readsNone(cells []*cell) bool {
	return !slices.ContainsFunc(o.inputs, func(c *cell) bool { return slices.Contains(cells, c) })
}

// index holds the rows of a stream, and finds those that may meet some equalities with the current row of another.
// It only narrows the search: its user tests the whole condition on each candidate.
type index struct {
	machine *Machine
	stream
	// equalities have the stored side first.
	equalities []equality
	rows       *buffer
	keys       *keySet
	key        []byte
	// Rows with the same key form a chain of row numbers, which ends at -1.
	chains []chain
	after  []int
	// unkeyed are the rows whose key fails to compute. The condition may yet exclude them, so they are candidates for all.
	unkeyed []int
}

type chain struct{ first, last int }

func (p *planner) newIndex() *index {
	x := &index{machine: p.machine, rows: p.newBuffer(), keys: p.newKeySet()}
	p.onFinish(x.reset)
	return x
}

// choose keeps the equalities that have one side in the stored rows, and a suitable other side.
func (x *index) choose(equalities []equality, suitable func(operand) bool) {
	for _, e := range equalities {
		if !e.sides[0].readsOnly(x.outputs) {
			e.sides[0], e.sides[1] = e.sides[1], e.sides[0]
		}
		if e.sides[0].readsOnly(x.outputs) && suitable(e.sides[1]) {
			x.equalities = append(x.equalities, e)
		}
	}
}

func (x *index) reset() {
	x.rows.reset()
	x.keys.reset()
	x.chains, x.after, x.unkeyed = nil, nil, nil
}

func (x *index) build() error {
	x.reset()
	return x.run()
}

// computeKey sets x.key from one side of the equalities. It reports false if that side can equal nothing.
func (x *index) computeKey(side int) (bool, error) {
	x.key = x.key[:0]
	for i := range x.equalities {
		e := &x.equalities[i]
		v, err := e.sides[side].eval()
		if err != nil || v.IsNull() && !e.matchNull {
			return false, err
		}
		x.key = value.AppendKey(x.key, e.collate.apply(v))
	}
	return true, nil
}

// add stores the stream's current row.
func (x *index) add() error {
	row := len(x.after)
	x.after = append(x.after, -1)
	if err := x.rows.save(x.outputs); err != nil {
		return err
	}
	keyed, err := x.computeKey(0)
	if isDataError(&x.machine.Env, err) {
		x.unkeyed = append(x.unkeyed, row)
		return nil
	}
	if !keyed {
		return err
	}
	n, added, err := x.keys.add(x.key)
	if added {
		x.chains = append(x.chains, chain{row, row})
	} else {
		x.after[x.chains[n].last], x.chains[n].last = row, row
	}
	return err
}

// probe restores each candidate for the current row, and calls visit with its number.
func (x *index) probe(visit func(row int) error) error {
	keyed, err := x.computeKey(1)
	if isDataError(&x.machine.Env, err) {
		for row := range x.rows.rows {
			if err := x.offer(row, visit); err != nil {
				return err
			}
		}
		return nil
	}
	if err != nil {
		return err
	}
	if n, found := x.keys.find(x.key); keyed && found {
		for row := x.chains[n].first; row >= 0; row = x.after[row] {
			if err := x.offer(row, visit); err != nil {
				return err
			}
		}
	}
	for _, row := range x.unkeyed {
		if err := x.offer(row, visit); err != nil {
			return err
		}
	}
	return nil
}

func (x *index) offer(row int, visit func(row int) error) error {
	restore(x.outputs, x.rows.rows[row])
	return visit(row)
}

func (p *planner) filter(s *ir.FilterScan, next step, hints []equality) step {
	condition := p.condition(s.Condition)
	keep := func() error {
		if passed, err := condition.test.holds(); !passed {
			return err
		}
		return next()
	}
	input := p.source(s.Input, slices.Concat(hints, condition.equalities)...)
	if p.repeats == 0 || len(condition.equalities) == 0 {
		return input(keep)
	}
	return p.correlated(input, condition.equalities, keep)
}

// correlated plans the input of a filter that may run once for each outer row.
// When it runs again over the same rows, it indexes them by the equalities that tie them to the outer row.
func (p *planner) correlated(input source, equalities []equality, keep step) step {
	x, consume := p.newIndex(), keep
	x.stream = p.stream(input, func() error { return consume() })
	x.choose(equalities, func(outer operand) bool { return outer.readsNone(x.outputs) })
	if len(x.equalities) == 0 || slices.Contains(x.inputs, p.volatile) {
		return x.run
	}
	streamed, indexed := p.newMemo(x.inputs), p.newMemo(x.inputs)
	add, build := x.add, x.build
	visit := func(int) error {
		_, err := p.machine.pass(nil, keep)
		return err
	}
	return func() error {
		if !streamed.fresh() {
			streamed.remember()
			consume = keep
			return x.run()
		}
		consume = add
		if err := indexed.once(build); err != nil {
			return err
		}
		return x.probe(visit)
	}
}
