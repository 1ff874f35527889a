package dialect

import (
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/bqproof/bqproof/internal/sql/syntax"
)

// Generated scripts repeat long statements, queries and types, and so do the mutants of one text. The parser is shown each only once,
// and no long string at all: a stopgap takes its place, and its tree is copied.
// This is only ever a shortcut: on any doubt, and on any error, the text is parsed as it stands.

// passage is a part of a text that may be left out.
type passage struct {
	syntax.Span
	kind passageKind
}

type passageKind uint8

const (
	statementPassage passageKind = iota
	queryPassage                 // in brackets, without them
	typePassage                  // of an array of values
	stringPassage
)

var stopgaps = [...]string{statementPassage: "BREAK", queryPassage: "SELECT 0", typePassage: "ARRAY<INT64>", stringPassage: "'s'"}

const (
	leastPassage = 80
	// leastAbridged is the length of the shortest text that is searched for passages.
	leastAbridged = 200
	// mostLearnt bounds the bytes of the texts whose trees are kept for their passages.
	mostLearnt = 500_000
)

// passageText is what a passage's tree depends on.
type passageText struct {
	text string
	kind passageKind
}

// abridger holds the trees of the passages that have been parsed.
type abridger struct {
	trees  map[passageText]*syntax.Node
	learnt int
}

// parse returns the tree of a text, or nil if the shortcut does not work. The text must have passed checkDepth.
func (a *abridger) parse(sql string) *syntax.Node {
	if a.trees == nil || a.learnt > mostLearnt {
		*a = abridger{trees: map[passageText]*syntax.Node{}}
	}
	textOf := func(p passage) passageText { return passageText{p.In(sql), p.kind} }
	var cuts []passage
	firsts, cutTo := map[passageText]passage{}, 0
	for p := range passages(sql) {
		if p.Start < cutTo {
			continue
		}
		if _, repeats := firsts[textOf(p)]; repeats || p.kind == stringPassage || a.trees[textOf(p)] != nil {
			cuts, cutTo = append(cuts, p), p.End
		} else {
			firsts[textOf(p)] = p
		}
	}
	root, err := attempt(func() *syntax.Node { return parseWithout(sql, cuts) })
	if err != nil {
		return nil
	}
	// Only the parser can tell that a passage, or its stopgap, is what its tokens suggest.
	nodes := passageNodes(root)
	for _, cut := range cuts {
		original := a.trees[textOf(cut)]
		if first, ok := firsts[textOf(cut)]; ok {
			original = nodes[first]
		}
		if nodes[cut] == nil || original == nil && cut.kind != stringPassage {
			return nil
		} else if original != nil {
			graft(nodes[cut], original, cut.Start-placeOf(original).Start)
		}
	}
	for text, first := range firsts {
		a.trees[text] = nodes[first]
	}
	if len(firsts) > 0 {
		a.learnt += len(sql)
	}
	return root
}

// passages yields the long ones of a text, by their starts.
func passages(sql string) iter.Seq[passage] {
	return func(yield func(passage) bool) {
		all := slices.Collect(tokens(sql))
		for i := range all {
			if list, kind := passageAt(all, i); len(list) > 0 && spanOf(list).End-list[0].start >= leastPassage {
				if (kind != stringPassage || isPlainString(sql, list[0])) && !yield(passage{spanOf(list), kind}) {
					return
				}
			}
		}
	}
}

// passageAt returns the tokens of one that opens with a token, if any.
func passageAt(all []token, i int) ([]token, passageKind) {
	rest, before := all[i:], token{text: ";"}
	if i > 0 {
		before = all[i-1]
	}
	switch first := rest[0]; {
	case first.text[0] == '\'' || first.text[0] == '"':
		return rest[:1], stringPassage
	case before.text == "(" && isQuery(rest):
		return bracketed(all[i-1:]), queryPassage
	case first.is("ARRAY"):
		if end := 1 + typeLength(rest[1:]); end > 1 && end < len(rest) && rest[end].text == "[" {
			return rest[:end], typePassage
		}
	case opensSimpleStatement(before, rest):
		if end := slices.IndexFunc(rest, func(t token) bool { return t.text == ";" }); end > 0 {
			return rest[:end], statementPassage
		}
	}
	return nil, 0
}

// opensSimpleStatement reports whether the tokens may open a statement that holds no other.
func opensSimpleStatement(before token, rest []token) bool {
	first := rest[0]
	switch {
	case before.is("THEN") || before.is("ELSE"): // which also stand in MERGE and in CASE
		return first.is("SET")
	case before.text != ";" && !before.is("BEGIN"):
		return false
	case first.is("CREATE"):
		const kindWithin = 4 // CREATE OR REPLACE PROCEDURE
		return !slices.ContainsFunc(rest[:min(len(rest), kindWithin)], func(t token) bool { return t.is("PROCEDURE") })
	}
	return slices.ContainsFunc([]string{"SET", "DECLARE", "EXECUTE", "SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE"}, first.is)
}

// isPlainString reports whether a quoted token is certain to be a valid literal that is neither raw nor of bytes.
func isPlainString(sql string, quoted token) bool {
	r := newRowReader([]token{quoted}, nil)
	r.text()
	return r.isDone() && (quoted.start == 0 || !isWordByte(sql[quoted.start-1]))
}

// parseWithout parses a text with stopgaps for some passages. The tree has the offsets of the whole text.
func parseWithout(sql string, cuts []passage) *syntax.Node {
	var text strings.Builder
	ends, copied := make([]int, len(cuts)), 0 // of the stopgaps
	for i, cut := range cuts {
		text.WriteString(sql[copied:cut.Start])
		text.WriteString(stopgaps[cut.kind])
		ends[i], copied = text.Len(), cut.End
	}
	restore := func(offset int) int {
		if passed := sort.SearchInts(ends, offset+1); passed > 0 {
			return offset - ends[passed-1] + cuts[passed-1].End
		}
		return offset
	}
	root := runParser(text.String() + sql[copied:])
	root.Walk(func(node *syntax.Node) bool {
		node.Start, node.End = restore(node.Start), restore(node.End)
		return true
	})
	return root
}

// passageNodes returns the nodes of a tree that are long passages.
func passageNodes(root *syntax.Node) map[passage]*syntax.Node {
	nodes := map[passage]*syntax.Node{}
	root.Walk(func(node *syntax.Node) bool {
		switch {
		case node.End-node.Start < leastPassage:
			return false
		case node.Kind == syntax.Query:
			nodes[passage{placeOf(node), queryPassage}] = node
		case node.Kind == syntax.ArrayType:
			nodes[passage{node.Span, typePassage}] = node
		case node.Kind == syntax.StringLiteralComponent:
			nodes[passage{node.Span, stringPassage}] = node
		case node.Parent != nil && node.Parent.Kind == syntax.StatementList:
			nodes[passage{node.Span, statementPassage}] = node
		}
		return true
	})
	return nodes
}

// placeOf returns the span of a passage's node. That of a query may take in its brackets, so its children tell.
func placeOf(node *syntax.Node) syntax.Span {
	if node.Kind == syntax.Query {
		return syntax.Span{Start: node.First().Start, End: node.Children[len(node.Children)-1].End}
	}
	return node.Span
}

// graft makes a node a copy of another, but for its span and its parent. What is below it moves by shift.
func graft(node, original *syntax.Node, shift int) {
	span, parent := node.Span, node.Parent
	*node = *original
	node.Span, node.Parent, node.Children = span, parent, slices.Clone(original.Children)
	copies := make([]syntax.Node, len(original.Children))
	for i, child := range original.Children {
		copies[i].Span, copies[i].Parent = syntax.Span{Start: child.Start + shift, End: child.End + shift}, node
		node.Children[i] = &copies[i]
		graft(&copies[i], child, shift)
	}
}
