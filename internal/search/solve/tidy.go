package solve

import (
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/search/input"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// tidiers are the functions that give several spellings of a text the same result.
var tidiers = []string{
	"lower", "upper", "initcap", "normalize_and_casefold", "trim", "ltrim", "rtrim", "replace", "regexp_replace", "translate",
}

// respellings returns a text in other cases, and with some padding at its ends.
func respellings(text, padding string) []value.Value {
	return texts(strings.ToUpper(text), strings.ToLower(text), padding+text+padding, padding+text, text+padding)
}

// addUntidyAims has a condition hold, and fail, for a text that one of its functions has to tidy, such as 'PAID' for LOWER.
func addUntidyAims(condition *term, add func(bool, func(*attempt, *term, int))) {
	for _, tidier := range tidiersIn(condition, map[*term]bool{}) {
		for _, w := range []wish{wishTrue, wishFalse} {
			add(true, func(a *attempt, t *term, _ int) {
				if a.want(t, w) {
					a.untidy(tidier)
				}
			})
		}
	}
}

// tidiersIn returns the calls of tidiers in a term's arguments, but for those within another condition.
func tidiersIn(t *term, seen map[*term]bool) (found []*term) {
	for _, arg := range t.args {
		if seen[arg] || arg.typ.Kind == value.Bool {
			continue
		}
		seen[arg] = true
		if c, isCall := arg.op.(call); isCall && arg.typ.Kind == value.String && slices.Contains(tidiers, c.name) {
			found = append(found, arg)
		}
		found = append(found, tidiersIn(arg, seen)...)
	}
	return found
}

// untidy gives the call of a tidier a text that differs from its result, and leaves that result as it is.
func (a *attempt) untidy(t *term) {
	c, isCall := t.op.(call)
	result := a.valueOf(t)
	if !isCall || result.IsNull() {
		return
	}
	p := &problem{attempt: a, call: c, term: t, wish: exactly(result), args: a.valuesOf(t.args)}
	for _, text := range slices.Concat(respellings(result.Str(), " "), respellings(result.Str(), p.text(1))) {
		if !input.Same(text, result) && p.wish.metBy(p.with(0, text)) {
			a.want(t.args[0], exactly(text))
			return
		}
	}
}
