package common

import (
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/base/textedit"
	"github.com/bqproof/bqproof/internal/sql/datafile"
)

// Written returns a file as its author wrote it. One that cannot be read is empty, so that all of its places are its start.
func Written(pos suite.Pos) *suite.SQL {
	text, _ := ReadText(pos.File)
	return &suite.SQL{Text: text, Pos: pos}
}

// Align gives compiled SQL the places of the file that it came from. Text that the two share is at its own place, and the rest is
// where the template has something in its stead. The borrowed spans, which are in order, come from other files.
func Align(compiled string, file *suite.SQL, borrowed ...textedit.Span) *suite.SQL {
	a := &aligner{file: file, written: tokensOf(file.Text), compiled: compiled}
	for _, token := range tokensOf(compiled) {
		if !slices.ContainsFunc(borrowed, func(span textedit.Span) bool { return span.Covers(token) }) {
			a.tokens = append(a.tokens, token)
		}
	}
	a.places, a.runs = map[string][]int{}, make([]run, len(a.written)+1)
	for i, token := range a.written {
		a.places[token.In(file.Text)] = append(a.places[token.In(file.Text)], i)
	}
	a.match(textedit.Span{End: len(a.tokens)}, textedit.Span{End: len(a.written)})

	var out datafile.Rendering
	var done, passed int // offsets in the compiled text, and in the file
	fill := func(end, next int) {
		place := standIn(file.Text, passed, next)
		for len(borrowed) > 0 && borrowed[0].End <= end {
			out.Insert(compiled[done:borrowed[0].Start], file, place)
			out.Borrow(borrowed[0].In(compiled), file, place)
			done, borrowed = borrowed[0].End, borrowed[1:]
		}
		out.Insert(compiled[done:end], file, place)
	}
	for _, each := range a.shared {
		fill(each.compiled, each.written.Start)
		out.Copy(file, each.written.Start, each.written.End)
		done, passed = each.compiled+each.written.End-each.written.Start, each.written.End
	}
	fill(len(compiled), len(file.Text))
	return out.SQL(file)
}

var (
	token = lazy.Regexp(`[\pL\pN_]+|\S`)
	// expansion opens a tag that gives text. The second group is set for one that only configures.
	expansion = lazy.Regexp(`(\{\{-?|\$\{)\s*(config\b)?`)
)

func tokensOf(text string) (tokens []textedit.Span) {
	for _, found := range token().FindAllStringIndex(text, -1) {
		tokens = append(tokens, textedit.Span{Start: found[0], End: found[1]})
	}
	return tokens
}

// standIn returns the place of what has produced compiled text between two offsets of a file. It is never past the last character.
func standIn(text string, start, end int) int {
	for _, found := range expansion().FindAllStringSubmatchIndex(text[start:end], -1) {
		if found[4] < 0 {
			return start + found[0]
		}
	}
	const space = " \t\r\n"
	first := len(text) - len(strings.TrimLeft(text[start:], space))
	return max(min(first, len(strings.TrimRight(text, space))-1), 0)
}

// An aligner finds the longest run of tokens that two texts share, and then does the same on either side of it.
type aligner struct {
	file            *suite.SQL
	compiled        string
	tokens, written []textedit.Span
	// places gives the indexes in written of each token's text.
	places map[string][]int
	// runs holds, after each index in written, the last run that ended there. turn counts the tokens that have been tried.
	runs   []run
	turn   int
	shared []sharedText
}

type run struct{ turn, length int }

// sharedText is a span of the file that the compiled text has at an offset.
type sharedText struct {
	compiled int
	written  textedit.Span
}

// match aligns a range of the compiled tokens with one of the written.
func (a *aligner) match(compiled, written textedit.Span) {
	var length, compiledEnd, writtenEnd int
	a.turn++
	for i := compiled.Start; i < compiled.End; i++ {
		a.turn++
		text := a.tokens[i].In(a.compiled)
		from, _ := slices.BinarySearch(a.places[text], written.Start)
		to, _ := slices.BinarySearch(a.places[text], written.End)
		for _, j := range slices.Backward(a.places[text][from:to]) {
			here := run{a.turn, 1}
			if a.runs[j].turn == a.turn-1 {
				here.length += a.runs[j].length
			}
			a.runs[j+1] = here
			// One character alone is shared by chance.
			if here.length > length && (here.length > 1 || len(text) > 1) {
				length, compiledEnd, writtenEnd = here.length, i+1, j+1
			}
		}
	}
	if length == 0 {
		return
	}
	a.match(textedit.Span{Start: compiled.Start, End: compiledEnd - length}, textedit.Span{Start: written.Start, End: writtenEnd - length})
	for back := length; back > 0; back-- {
		a.share(a.tokens[compiledEnd-back].Start, a.written[writtenEnd-back])
	}
	a.match(textedit.Span{Start: compiledEnd, End: compiled.End}, textedit.Span{Start: writtenEnd, End: written.End})
}

// share adds a token, to the last span if the same text lies between them on both sides.
func (a *aligner) share(compiled int, written textedit.Span) {
	if len(a.shared) > 0 {
		last := &a.shared[len(a.shared)-1]
		if a.compiled[last.compiled:compiled] == a.file.Text[last.written.Start:written.Start] {
			last.written.End = written.End
			return
		}
	}
	a.shared = append(a.shared, sharedText{compiled, written})
}
