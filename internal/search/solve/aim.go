package solve

import (
	"math/rand/v2"
	"slices"

	"github.com/bqproof/bqproof/internal/search/input"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// Aim is something for one term to do, in a row that is otherwise meant to get through its statement.
type Aim struct {
	term *term
	// pursue takes a step towards it. It is called once in each round.
	pursue func(a *attempt, t *term, round int)
	// isContrary is set if it may keep the row from getting through, so that the rest must assume the opposite.
	isContrary bool
}

// Aims returns all of them. The list grows as the model does.
func (m *Model) Aims() []Aim { return m.aims }

// Outcomes returns an aim for each statement: that a row gets through it.
func (m *Model) Outcomes() (aims []Aim) {
	for _, root := range m.roots {
		aims = append(aims, Aim{term: root, pursue: wishing(wishTrue)})
	}
	return aims
}

func wishing(w wish) func(*attempt, *term, int) {
	return func(a *attempt, t *term, _ int) { a.want(t, w) }
}

// once does something in the first round only.
func once(do func(a *attempt, t *term)) func(*attempt, *term, int) {
	return func(a *attempt, t *term, round int) {
		if round == 0 {
			do(a, t)
		}
	}
}

// addAims lists those of a term that has come into use.
func (m *Model) addAims(t *term) {
	add := func(isContrary bool, pursue func(*attempt, *term, int)) {
		m.aims = append(m.aims, Aim{t, pursue, isContrary})
	}
	switch o := t.op.(type) {
	case outcome:
		add(false, wishing(wishTrue))
	case comparison:
		for _, difference := range []int{0, 1, -1} {
			add(true, func(a *attempt, t *term, _ int) {
				left, right := a.filled(t.args[0]), a.filled(t.args[1])
				isNear := input.Same(Step(Converted(right, t.args[0].typ), difference), left)
				if !left.IsNull() && !right.IsNull() && (sign(left, right) != difference || difference != 0 && !isNear && a.Noise < 0.2) {
					a.relate(t.args[0], t.args[1], difference,
						hasFixedArgument(t) && (left.Kind() != value.String || isNumeral(right.Str())))
				}
			})
		}
	case *group:
		for _, on := range []side{before, tied, after} {
			if on == before || o.order != nil {
				add(false, once(func(a *attempt, _ *term) { a.addMember(o, on) }))
			}
		}
		add(false, once(func(a *attempt, _ *term) {
			a.addMember(o, side(a.rng.IntN(3)-1))
			a.addMember(o, side(a.rng.IntN(3)-1))
		}))
		if o.limit > 1 && o.limit < mostShown {
			add(false, once(func(a *attempt, _ *term) { a.grow(o, o.limit, after, nil) }))
		}
	case aggregate:
		if len(t.args) > 1 {
			add(false, once(func(a *attempt, t *term) { o.addPeer(a, t, exactly(a.filled(t.args[1]))) }))
			add(false, once(func(a *attempt, t *term) { o.addPeer(a, t, exactly(Step(a.filled(t.args[1]), 1+a.rng.IntN(3)))) }))
			add(false, once(func(a *attempt, t *term) { o.addPeer(a, t, nothing) }))
		}
	case cursor:
		if t.args[0].isPlace() {
			m.cursors = append(m.cursors, t)
		}
		add(true, wishing(wishFalse))
	case present:
		add(true, wishing(wishTrue))
		add(true, wishing(wishFalse))
	case picks:
		add(false, wishing(wishTrue))
	case branch:
		if _, isGuard := t.args[0].op.(present); !isGuard && !isPassedOn(t) {
			add(false, func(a *attempt, t *term, _ int) { a.pursue(o.reveal(t, len(t.args)-1)) })
		}
	case call, place, element, neighbour:
		m.addValueAims(t, add)
	}
	switch t.op.(type) {
	case comparison, call:
		if t.typ.Kind == value.Bool {
			addUntidyAims(t, add)
		}
	}
}

// mostShown is the largest LIMIT that is worth filling.
const mostShown = 13

func hasFixedArgument(t *term) bool {
	return slices.ContainsFunc(t.args, func(arg *term) bool {
		_, isFixed := arg.fixed()
		return isFixed
	})
}

func (m *Model) addValueAims(t *term, add func(bool, func(*attempt, *term, int))) {
	c, isCall := t.op.(call)
	switch {
	case t.typ.Kind == value.Bool && c.name != "$not":
		add(true, wishing(wishTrue))
		add(true, wishing(wishFalse))
	case isCall && slices.Contains([]string{"round", "floor", "ceil", "ceiling", "trunc"}, c.name):
		add(false, once(func(a *attempt, t *term) {
			if v := a.filled(t.args[0]); !v.IsNull() {
				a.want(t.args[0], exactly(along(v, 0.666667, 1)))
			}
		}))
	case isCall && t.typ.Kind != value.Bool:
		add(false, wishing(anything))
	}
}

// addPeer adds a row in which the function's argument meets a wish.
func (f aggregate) addPeer(a *attempt, t *term, w wish) {
	a.filled(t.args[1])
	if m := a.addMember(f.group, f.newSide()); m != nil {
		a.within(f.group, m, func() { a.want(t.args[1], w) })
	}
}

// Pursue returns an input with a row that takes an aim, as far as it succeeds, and the work that this took.
func (m *Model) Pursue(aim Aim, from value.Value, style Style, rng *rand.Rand) (v value.Value, work int) {
	a := m.newAttempt(from, style, rng)
	root, goals := a.revealing(aim.term)
	if aim.isContrary && !a.chance(0.3) {
		a.focus = aim.term
	}
	fills := !a.chance(a.Noise)
	round := 0
	a.settle(func() {
		a.pursue(goals)
		if _, isWhole := root.op.(outcome); round == 0 && fills && isWhole {
			for _, output := range root.args[1:] {
				a.filled(output)
			}
			a.pursue(goals)
		}
		focus := a.focus
		a.focus = nil
		a.version++
		aim.pursue(a, aim.term, round)
		a.mendErrors(root)
		a.focus = focus
		a.version++
		round++
	})
	return a.result(), a.steps
}

// revealing returns the root of a statement that uses a term, and the goals under which the term bears on that root.
// It may stop short, at a row of some group, and leave the rest to the rows that are there already.
func (a *attempt) revealing(t *term) (root *term, goals []goal) {
	for len(t.users) > 0 {
		user := t.users[a.rng.IntN(len(t.users))]
		if g := groupOf(user); g != nil && a.chance(a.Stop) {
			t = g.exists
			break
		}
		if r, reveals := user.op.(revealer); reveals {
			goals = append(r.reveal(user, slices.Index(user.args, t)), goals...)
		}
		t = user
	}
	// The choices of a union come first, so that no row is made for another of its inputs.
	var first []goal
	for _, g := range goals {
		if _, isChoice := g.op.(picks); isChoice && g.isTrue() {
			first = append(first, g)
		}
	}
	return t, slices.Concat(first, []goal{{t, wishTrue}}, goals)
}

// groupOf returns the group that a term is, or whose rows it reads, or nil.
func groupOf(t *term) *group {
	switch o := t.op.(type) {
	case *group:
		return o
	case aggregate:
		return o.group
	}
	return nil
}
