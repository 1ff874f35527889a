package dialect

import (
	"iter"
	"slices"

	"github.com/bqproof/bqproof/internal/sql/probe"
	"github.com/bqproof/bqproof/internal/sql/syntax"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// A piece is a query within a text that can see no column from outside it, and so means the same when it is analyzed alone.
// This file finds pieces by their tokens. What it gets wrong does not parse, and then the text is analyzed as it stands.
type piece struct {
	tokens []token
	role   role
	// place is the part of the text around it that its stand-in takes.
	place syntax.Span
}

// role is what a text is to the one around it.
type role uint8

const (
	// wholeText has none around it.
	wholeText role = iota
	// relation is a CTE, a subquery in FROM, or an input of UNION ALL, without its brackets.
	relation
	// arraySubquery and scalarSubquery are expressions, with their brackets.
	arraySubquery
	scalarSubquery
)

// query returns the tokens inside an expression's brackets.
func (p piece) query() []token {
	switch p.role {
	case arraySubquery:
		return p.tokens[2 : len(p.tokens)-1]
	case scalarSubquery:
		return p.tokens[1 : len(p.tokens)-1]
	default:
		return p.tokens
	}
}

// outermost yields the indexes of the tokens that no round brackets enclose, with those of the opening ones.
func outermost(all []token) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < len(all) && yield(i); i++ {
			if all[i].text == "(" {
				i += len(bracketed(all[i:])) + 1
			}
		}
	}
}

// bracketed returns the tokens between an opening bracket and its match, or all the rest if it has none.
func bracketed(list []token) []token {
	depth := 0
	for i := range list {
		switch list[i].text {
		case "(":
			depth++
		case ")":
			depth--
			if depth == 0 {
				return list[1:i]
			}
		}
	}
	return list[1:]
}

// isOneStatement reports whether the brackets match, and there is no semicolon. The functions below rely on that.
func isOneStatement(all []token) bool {
	depth := 0
	for _, t := range all {
		switch t.text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth < 0 || t.text == ";" {
			return false
		}
	}
	return depth == 0
}

// endsSelect reports whether the tokens may open what applies to a whole query.
func endsSelect(rest []token) bool {
	t := rest[0]
	return t.is("UNION") || t.is("INTERSECT") || t.is("EXCEPT") || t.is("ORDER") || t.is("LIMIT") || t.is("FOR") || t.text == ";" ||
		t.text == "|" && len(rest) > 1 && rest[1].text == ">"
}

// opensClause reports whether the tokens may open any clause after a SELECT list.
func opensClause(rest []token) bool {
	t := rest[0]
	return t.is("FROM") || t.is("WHERE") || t.is("GROUP") || t.is("HAVING") || t.is("QUALIFY") || t.is("WINDOW") || endsSelect(rest)
}

func isQuery(list []token) bool {
	return len(list) > 1 && (list[0].is("SELECT") || list[0].is("WITH") && list[1].text != "(")
}

func holdsRows(list []token) bool {
	for range rowArrays(list) {
		return true
	}
	return false
}

// definition is an entry of a WITH clause.
type definition struct {
	name  string
	query []token
}

// splitWith returns the entries of a query's WITH clause, and the rest. It returns none unless their names are plain and different.
func splitWith(query []token) (entries []definition, body []token) {
	rest := query
	for len(rest) > 4 && (entries == nil && rest[0].is("WITH") || entries != nil && rest[0].text == ",") {
		name := rest[1]
		isTaken := slices.ContainsFunc(entries, func(other definition) bool { return name.is(other.name) })
		if isTaken || value.QuoteName(name.text) != name.text || !rest[2].is("AS") || rest[3].text != "(" || !isQuery(rest[4:]) {
			return nil, query
		}
		entry := definition{name.text, bracketed(rest[3:])}
		entries, rest = append(entries, entry), rest[len(entry.query)+5:]
	}
	if len(rest) == 0 || !rest[0].is("SELECT") && rest[0].text != "(" {
		return nil, query
	}
	return entries, rest
}

// splitUnion returns the inputs of a query that is only a UNION ALL of SELECTs, or else nil.
func splitUnion(text string, query []token) (inputs [][]token) {
	first := 0
	for i := range outermost(query) {
		switch {
		case query[i].is("UNION") && i+1 < len(query) && query[i+1].is("ALL"):
			inputs, first = append(inputs, query[first:i]), i+2
		case endsSelect(query[i:]):
			return nil
		}
	}
	inputs = append(inputs, query[first:])
	isOdd := func(input []token) bool {
		return len(input) == 0 || !input[0].is("SELECT") || probe.AfterWord(text[input[0].start:]) != 0
	}
	if len(inputs) == 1 || slices.ContainsFunc(inputs, isOdd) {
		return nil
	}
	return inputs
}

// piecesIn returns the pieces of a query without WITH, or of expressions, around which no column is in scope.
// One is in scope everywhere in a query that has a clause, except in the first item of FROM.
func piecesIn(list []token) (pieces []piece) {
	outer := slices.Collect(outermost(list))
	if clause := slices.IndexFunc(outer, func(i int) bool { return opensClause(list[i:]) }); clause >= 0 {
		if i := outer[clause]; list[i].is("FROM") && i > 0 && !list[i-1].is("DISTINCT") {
			return piecesInFirstItem(list[i+1:])
		}
		return nil
	}
	for _, i := range outer {
		if list[i].text != "(" {
			continue
		}
		inner, before := bracketed(list[i:]), token{text: ","}
		if i > 0 {
			before = list[i-1]
		}
		switch {
		case before.is("WITH") || before.is("IN") || before.is("OVER"):
		case !isQuery(inner):
			pieces = append(pieces, piecesIn(inner)...)
		case before.is("ARRAY"):
			pieces = append(pieces, piece{list[i-1 : i+len(inner)+2], arraySubquery, spanOf(inner)})
		case before.text == ",":
			pieces = append(pieces, piece{list[i : i+len(inner)+2], scalarSubquery, spanOf(inner)})
		}
	}
	return pieces
}

func piecesInFirstItem(items []token) []piece {
	switch {
	case len(items) > 1 && items[0].is("UNNEST") && items[1].text == "(":
		return piecesIn(bracketed(items[1:]))
	case len(items) > 1 && items[0].text == "(" && isQuery(items[1:]):
		inner := bracketed(items)
		return []piece{{inner, relation, spanOf(items[:len(inner)+2])}}
	}
	return nil
}

func spanOf(list []token) syntax.Span {
	return syntax.Span{Start: list[0].start, End: list[len(list)-1].end()}
}
