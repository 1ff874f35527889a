package infer

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// A hint speaks for one of the kinds that the rules leave to a term.
type hint struct {
	kind   value.Kind
	weight weight
}

type weight int

// The weights of hints, from the least.
const (
	byOrder    weight = iota + 1 // MAX takes it, or rows are in its descending order
	byWord                       // it is called name, or size
	byCast                       // CAST(x AS INT64) is likely of a string
	byHabit                      // a whole number is compared with it, or CONCAT takes it
	byUse                        // a date or a fraction is compared with it, or a function's first overload takes it
	byName                       // it is called created_at
	byFunction                   // DATETIME_ADD takes it
	byPeer                       // it is compared or united with a value of that type
)

func (t *term) hint(kind value.Kind, w weight) {
	if t.kinds.single() == value.Null && !slices.Contains(t.hints, hint{kind, w}) {
		t.hints = append(slices.Clip(t.hints), hint{kind, w})
	}
}

type habit struct {
	pattern *regexp.Regexp
	hint
}

// habits match names in snake case.
var habits = sync.OnceValue(func() []habit {
	return []habit{
		{regexp.MustCompile(`^(is|has)_`), hint{value.Bool, byName}},
		{regexp.MustCompile(`(_at|time|(^|_)ts)$|timestamp`), hint{value.Timestamp, byName}},
		{regexp.MustCompile(`((^|_)(day|dt|dob)|date)$`), hint{value.Date, byName}},
		{regexp.MustCompile(`(^|_)(id|count|quantity|qty|year|age|rank)$|^(num|n)_`), hint{value.Int64, byName}},
		{regexp.MustCompile(`(^|_)(amount|price|total|cost|revenue)$`), hint{value.Numeric, byName}},
		{regexp.MustCompile(`(^|_)(rate|ratio|pct|percent|lat|latitude|lon|lng|longitude)(_|$)`), hint{value.Float64, byName}},
		{regexp.MustCompile(`(^|_)int_value$`), hint{value.Int64, byName}},
		{regexp.MustCompile(`(^|_)(float|double)_value$`), hint{value.Float64, byName}},
		{regexp.MustCompile(`(^|_)(name|type|status|code|category|country|url|title|text|string_value)$`), hint{value.String, byWord}},
		{regexp.MustCompile(`^(total|sum|bytes)_|(_(bytes|size|length|min|max|sum|avg|ms|seconds)|num)$`), hint{value.Int64, byWord}},
	}
})

var wordStart = lazy.Regexp(`([a-z0-9])([A-Z])`)

func snakeCase(name string) string {
	return strings.ToLower(wordStart().ReplaceAllString(name, "${1}_$2"))
}

func hintsOfName(name string) (hints []hint) {
	name = snakeCase(name)
	for _, h := range habits() {
		if h.pattern.MatchString(name) {
			hints = append(hints, h.hint)
		}
	}
	return hints
}

// usualKinds is the order in which kinds are taken where no hint speaks for one.
var usualKinds = [...]value.Kind{
	value.String, value.Int64, value.Float64, value.Numeric, value.Timestamp, value.Date, value.Datetime, value.Bool, value.Struct,
	value.Array, value.JSON, value.Time, value.BigNumeric, value.Bytes, value.Geography, value.Interval, value.Range,
}

// scores weighs the hints of a term and of those that flows join it to. Of two with one weight, the nearer counts for more.
func scores(t *term) (best [value.Struct + 1]int) {
	joined := func(peer *term) []*term {
		if peer.kinds.single() != value.Null {
			return nil
		}
		return slices.Concat(peer.from, peer.to)
	}
	distance := 0
	for peer := range t.peers(joined) {
		hints := peer.hints
		if decided := peer.kinds.single(); decided != value.Null && !peer.isLiteral {
			hints = []hint{{decided, byPeer}}
		}
		for _, h := range hints {
			best[h.kind] = max(best[h.kind], int(h.weight)*farthestPeer-distance)
		}
		distance++
	}
	return best
}

// choose settles the kind of a term: the likeliest that goes against no rule.
func (s *solver) choose(t *term) value.Kind {
	if kind := t.kinds.single(); kind != value.Null {
		return kind
	}
	score := scores(t)
	if len(t.fields) > 0 {
		score[value.Struct] = int(byPeer+1) * farthestPeer
	}
	ranked := slices.DeleteFunc(slices.Clone(usualKinds[:]), func(kind value.Kind) bool { return !t.kinds.has(kind) })
	slices.SortStableFunc(ranked, func(a, b value.Kind) int { return score[b] - score[a] })
	if !slices.ContainsFunc(ranked, func(kind value.Kind) bool { return s.try(t, only(kind)) }) {
		s.restrict(t, only(ranked[0]))
	}
	return t.kinds.single()
}
