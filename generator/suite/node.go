package suite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Pos is a place in a file. Lines and columns count from 1.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Text is a string and where it was written.
type Text struct {
	Value string
	Pos   Pos
}

// SQL is SQL text, rendered if it was a template, and where it begins.
type SQL struct {
	Text string
	Pos  Pos
	// Indent is the number of columns before each later line, in a YAML block.
	Indent int

	folded *[]string // as in Node
}

// At returns the position in the user's file of a byte offset into the text.
func (s *SQL) At(offset int) Pos {
	if s.folded != nil {
		return s.foldedAt(offset)
	}
	before := s.Text[:min(offset, len(s.Text))]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	pos := s.Pos
	if lineStart > 0 {
		pos.Line += strings.Count(before, "\n")
		pos.Column = s.Indent + 1
	}
	pos.Column += len([]rune(before[lineStart:]))
	return pos
}

// foldedAt follows the text through the file's lines, which have the same characters but for white space and escapes.
func (s *SQL) foldedAt(offset int) Pos {
	pos, lines := s.Pos, *s.folded
	line := []rune(lines[0])
	for at, wanted := range s.Text {
		if unicode.IsSpace(wanted) {
			continue
		}
		for pos.Column > len(line) || line[pos.Column-1] != wanted {
			if pos.Column++; pos.Column <= len(line) {
				continue
			}
			if lines = lines[1:]; len(lines) == 0 {
				return s.Pos
			}
			line, pos.Line, pos.Column = []rune(lines[0]), pos.Line+1, 1
		}
		if at >= offset {
			break
		}
		pos.Column++
	}
	return pos
}

// NodeKind is the shape of a Node.
type NodeKind uint8

// The shapes of a Node.
const (
	Null NodeKind = iota
	Scalar
	List
	Mapping
	Expression // !sql
)

// Node is a value as it was typed, in YAML, JSON or CSV. Aliases and merge keys are resolved. Nodes may be shared, and are never changed.
type Node struct {
	Kind   NodeKind
	Pos    Pos
	Text   string // of a Scalar or an Expression
	Quoted bool   // the Scalar was written as a string
	Items  []*Node
	Fields []Field

	indent int // of a YAML block, whose Pos is that of its text
	// folded is the file's lines from Pos on, if YAML has joined some of them into Text.
	folded *[]string
}

// Get returns the value of a Mapping's key, or nil. It may be called on nil.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for _, field := range n.Fields {
		if field.Name == key {
			return field.Value
		}
	}
	return nil
}

// SQL returns a Scalar's text as SQL that knows its place in the file.
func (n *Node) SQL() *SQL {
	sql := &SQL{Text: n.Text, Pos: n.Pos, Indent: n.indent, folded: n.folded}
	if n.Quoted && n.indent == 0 {
		sql.Pos.Column++
	}
	return sql
}

// is reports whether the node is that word.
func (n *Node) is(word string) bool { return n != nil && n.Kind == Scalar && n.Text == word }

// Field is one entry of a Mapping.
type Field struct {
	Name  string
	Pos   Pos
	Value *Node
}

// Problem is a mistake in a suite.
type Problem struct {
	Pos     Pos
	Message string
}

func (p Problem) Error() string { return p.Pos.String() + ": " + p.Message }

// Problems is every mistake that was found. As an error it prints one a line.
type Problems []Problem

// Addf records a mistake.
func (p *Problems) Addf(pos Pos, format string, args ...any) {
	*p = append(*p, Problem{pos, fmt.Sprintf(format, args...)})
}

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.Error()
	}
	return strings.Join(lines, "\n")
}

// Sorted returns the problems in the order of their files and lines, without repeats.
func (p Problems) Sorted() Problems {
	sorted := slices.Clone(p)
	slices.SortFunc(sorted, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column, cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(sorted)
}

// Err returns the sorted problems as an error, or nil if there are none.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	return p.Sorted()
}

func problemf(pos Pos, format string, args ...any) Problems {
	var problems Problems
	problems.Addf(pos, format, args...)
	return problems
}
