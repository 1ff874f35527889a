package suite

import (
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/cell"
	"github.com/bqproof/bqproof/internal/sql/datafile"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// This file finds unquoted text that YAML has cut short at " #", where that can be told from a real comment,
// and SQL that it has folded into a comment.

var (
	// tightHash is a # that reads as part of a word, as in "order #9" or "#fff".
	tightHash = lazy.Regexp(`^ #[^\s#]`)
	// numberSign is a # that reads as the word "number".
	numberSign = lazy.Regexp(`^ # (\d|of )`)
	// beforeComment passes over whole strings, quoted names and block comments.
	beforeComment = lazy.Regexp(`^(?:[^'"` + "`" + `/]|/[^*]|/\*.*?\*/|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `)*?(--|#)`)
)

func (d *decoder) reportCut(node *Node) {
	d.lapses.Addf(node.Pos, "YAML drops %q as a comment; put quotes around the value, or two spaces before a real comment",
		datafile.Shorten(strings.TrimSpace(node.Comment())))
}

// checkUncutValues looks at every text within a value, which may be nil.
func (d *decoder) checkUncutValues(node *Node) {
	switch {
	case node == nil:
		return
	case node.Kind == Expression:
		d.checkUncutSQL(node)
	case tightHash().MatchString(node.Comment()) && (node.Kind == Null || cell.InferScalar([]*Node{node}) == value.StringType):
		d.reportCut(node)
	}
	for _, item := range node.Items {
		d.checkUncutValues(item)
	}
	for _, field := range node.Fields {
		d.checkUncutValues(field.Value)
	}
}

// checkUncutSQL looks only within quotes. Elsewhere a # begins a comment in SQL too.
func (d *decoder) checkUncutSQL(node *Node) {
	for _, quote := range []string{"'", `"`, "`"} {
		if strings.Contains(node.Comment(), quote) && strings.Count(node.Text, quote)%2 == 1 {
			d.addf(node.Pos, "YAML drops %q as a comment, which leaves a quote open; write the SQL as a block, under |",
				datafile.Shorten(strings.TrimSpace(node.Comment())))
		}
	}
}

// checkUnfolded refuses SQL of which YAML has joined a line to a comment on the line before.
func (d *decoder) checkUnfolded(sql *SQL) {
	if !sql.IsFolded() {
		return
	}
	start := 0
	for line := range strings.Lines(sql.Text) {
		for at := lineComment(line); at >= 0 && strings.Contains(line[at:], " "); {
			next := len(line) - len(strings.TrimLeft(line[at+strings.Index(line[at:], " "):], " \n"))
			if pos := sql.At(start + next); next < len(line) && pos.Line > sql.At(start+at).Line && lineComment(line[next:]) != 0 {
				d.lapses.Addf(pos, "YAML joins this line to the comment before it; write the SQL as a block, under |")
				return
			}
			at = next
		}
		start += len(line)
	}
}

// lineComment returns the offset of the -- or # that ends a line of SQL, or -1.
func lineComment(line string) int {
	if match := beforeComment().FindStringSubmatchIndex(line); match != nil {
		return match[2]
	}
	return -1
}

// checkUncutError is stricter, since what is left of an expected error matches more messages.
// It also knows a cut by SQL in which the same text goes on with a #.
func (d *decoder) checkUncutError(node *Node, raisers []*SQL) {
	goesOn := func(sql *SQL) bool { return sql != nil && strings.Contains(sql.Text, node.Text+" #") }
	comment := node.Comment()
	if tightHash().MatchString(comment) || numberSign().MatchString(comment) ||
		strings.HasPrefix(comment, " #") && slices.ContainsFunc(raisers, goesOn) {
		d.reportCut(node)
	}
}
