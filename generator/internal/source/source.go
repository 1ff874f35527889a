// Package source reads users' SQL: its statements, what they define and what they refer to, all at exact positions.
package source

import (
	"errors"
	"fmt"
	"slices"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/dialect"
	"github.com/bqproof/bqproof/internal/sql/sqlerr"
	"github.com/bqproof/bqproof/internal/sql/syntax"
)

// File is parsed SQL, and where it came from.
type File struct {
	Text string
	Root *syntax.Node // nil if Err is set
	Err  error
	// Origin gives the place in the user's file of an offset in Text.
	Origin func(offset int) suite.Pos
}

// Statements returns the top-level statements.
func (f *File) Statements() []*syntax.Node { return f.Root.Statements() }

// PosOf returns the place of an error in the text that begins at an offset.
func (f *File) PosOf(err error, start int) suite.Pos {
	if located, ok := errors.AsType[*sqlerr.Located](err); ok {
		start += located.Offset
	}
	return f.Origin(start)
}

// SyntaxError returns the problem of a file that has an Err.
func (f *File) SyntaxError() *suite.Problem { return new(Problem(f.PosOf(f.Err, 0), f.Err)) }

// Parser parses each distinct text once. Its zero value is ready.
type Parser struct {
	trees map[string]tree
}

type tree struct {
	root *syntax.Node
	err  error
}

// Parse parses a user's SQL.
func (p *Parser) Parse(sql *suite.SQL) *File { return p.part(sql, 0, len(sql.Text)) }

// part parses a user's SQL between two offsets. A syntax error says so if the SQL looks like a template.
func (p *Parser) part(sql *suite.SQL, start, end int) *File {
	file := p.Derived(sql.Text[start:end], func(offset int) suite.Pos { return sql.At(start + offset) })
	if file.Err != nil {
		file.Err = fmt.Errorf("%w%s", file.Err, suite.TemplatingHint(sql))
	}
	return file
}

// Made parses SQL of our own making, all of which stands for one place in a suite.
func (p *Parser) Made(text string, pos suite.Pos) *File {
	return p.Derived(text, func(int) suite.Pos { return pos })
}

// Derived parses text whose offsets origin can trace.
func (p *Parser) Derived(text string, origin func(offset int) suite.Pos) *File {
	parsed, ok := p.trees[text]
	if !ok {
		parsed.root, parsed.err = dialect.Parse(text)
		if p.trees == nil {
			p.trees = map[string]tree{}
		}
		p.trees[text] = parsed
	}
	return &File{Text: text, Root: parsed.root, Err: parsed.err, Origin: origin}
}

// Expression parses one expression, and returns its node unless the file has an error.
func (p *Parser) Expression(sql *suite.SQL) (*File, *syntax.Node) {
	const opening = "SET _ = "
	file := p.Derived(opening+sql.Text, func(offset int) suite.Pos { return sql.At(max(offset-len(opening), 0)) })
	if file.Err == nil && len(file.Statements()) != 1 {
		file.Err = errors.New("want one expression, but got several statements")
	}
	if file.Err != nil {
		return file, nil
	}
	return file, file.Statements()[0].Children[1]
}

var laterCreate = lazy.Regexp(`(?i);[^\n]*\n(?:\s*(?:--|#)[^\n]*\n)*\s*?(?m:^)(CREATE\b)`)

// Pieces parses a file of definitions. One with a syntax error is cut before each CREATE
// that opens a line, and parsed piece by piece, so that the error spoils only its own definition.
func (p *Parser) Pieces(sql *suite.SQL) []*File {
	whole := p.Parse(sql)
	if whole.Err == nil {
		return []*File{whole}
	}
	cuts := []int{0}
	for _, match := range laterCreate().FindAllStringSubmatchIndex(sql.Text, -1) {
		cuts = append(cuts, match[2])
	}
	cuts = append(cuts, len(sql.Text))
	var pieces []*File
	for i, start := range cuts[:len(cuts)-1] {
		pieces = append(pieces, p.part(sql, start, cuts[i+1]))
	}
	if !slices.ContainsFunc(pieces, func(piece *File) bool { return piece.Err != nil }) {
		return []*File{whole}
	}
	return pieces
}

// Problem says what kind of problem an error in SQL is.
func Problem(pos suite.Pos, err error) suite.Problem {
	problem := suite.Problem{Pos: pos, Message: err.Error(), Kind: suite.InvalidSQL}
	column, aboutColumn := errors.AsType[*dialect.ColumnError](err)
	missing, isMissing := errors.AsType[*dialect.NotFoundError](err)
	switch {
	case sqlerr.KindOf(err) == sqlerr.Unsupported:
		problem.Kind = suite.UnsupportedSQL
	case isMissing && missing.Routine:
		problem.Kind = suite.MissingRoutine
	case aboutColumn && column.Missing:
		problem.Kind, problem.Column = suite.MissingColumn, column.Column
	case aboutColumn:
		problem.Column = column.Column
	}
	return problem
}
