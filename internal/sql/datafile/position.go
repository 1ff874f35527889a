package datafile

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Pos is a place in a file. Lines and columns count from 1.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// FileStart returns the first place in a file.
func FileStart(path string) Pos { return Pos{path, 1, 1} }

// SQL is SQL text, rendered if it was a template, and where it begins.
type SQL struct {
	Text string
	Pos  Pos
	// Indent is the number of columns before each later line, in a YAML block.
	Indent int

	folded  *[]string // as in Node
	origins *origins
}

// At returns the position in the user's file of a byte offset into the text. For a Rendering that is a place in a template.
func (s *SQL) At(offset int) Pos {
	if s.origins != nil {
		return s.origins.at(offset)
	}
	if s.folded != nil {
		return s.foldedAt(offset)
	}
	start := cursor{text: s.Text, pos: s.Pos}
	pos := start.at(offset)
	if pos.Line > s.Pos.Line {
		pos.Column += s.Indent
	}
	return pos
}

// IsFolded reports whether YAML may have joined some of its lines.
func (s *SQL) IsFolded() bool { return s.folded != nil }

// foldedAt follows the text through the file's lines, which have the same characters but for white space and escapes.
func (s *SQL) foldedAt(offset int) Pos {
	pos, lines := s.Pos, *s.folded
	line := []rune(lines[0])
	for at, wanted := range s.Text {
		if unicode.IsSpace(wanted) {
			continue
		}
		for pos.Column > len(line) || line[pos.Column-1] != wanted {
			pos.Column++
			if pos.Column <= len(line) {
				continue
			}
			lines = lines[1:]
			if len(lines) == 0 {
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

// A cursor turns byte offsets into positions, in time linear in the text as long as they ascend.
type cursor struct {
	text   string
	offset int
	pos    Pos
}

func newCursor(path, text string) *cursor { return &cursor{text: text, pos: FileStart(path)} }

func (c *cursor) at(offset int) Pos {
	offset = min(offset, len(c.text))
	if offset < c.offset {
		c.offset, c.pos = 0, FileStart(c.pos.File)
	}
	passed := c.text[c.offset:offset]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		c.pos.Line += strings.Count(passed, "\n")
		c.pos.Column, passed = 1, passed[last+1:]
	}
	c.pos.Column += utf8.RuneCountInString(passed)
	c.offset = offset
	return c.pos
}
