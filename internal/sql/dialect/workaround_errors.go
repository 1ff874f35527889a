package dialect

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/sqlerr"
	"github.com/bqproof/bqproof/internal/sql/syntax"
)

var positionPattern = lazy.Regexp(` \[at (\d+):(\d+)\]`)

// locate turns one of the binding's errors about sql, which are bare text, into a message and an offset.
func locate(sql string, err error) *sqlerr.Located {
	if lacked := lackedSyntax(sql); lacked != nil {
		return lacked
	}
	message, offset := err.Error(), 0
	if at := positionPattern().FindStringSubmatch(message); at != nil {
		line, _ := strconv.Atoi(at[1])
		column, _ := strconv.Atoi(at[2])
		// Any later position is within the body of a function.
		message, offset = positionPattern().ReplaceAllString(message, ""), offsetOf(sql, line, column)
	}
	if strings.HasPrefix(message, "wasm trap") || strings.Contains(message, "RET_CHECK failure") {
		return &sqlerr.Located{Offset: offset, Err: sqlerr.Internalf("analyzer: %s", message)}
	}
	return &sqlerr.Located{Offset: offset, Err: errors.New(message)}
}

// offsetOf inverts GoogleSQL's positions, which count characters from 1 and put tab stops at every eighth.
func offsetOf(sql string, line, column int) int {
	offset := 0
	for ; line > 1; line-- {
		end := strings.IndexAny(sql[offset:], "\r\n")
		if end < 0 {
			return len(sql)
		}
		offset += end + 1
		if strings.HasPrefix(sql[offset-1:], "\r\n") {
			offset++
		}
	}
	for at := 1; at < column && offset < len(sql); at++ {
		character, size := utf8.DecodeRuneInString(sql[offset:])
		if character == '\t' {
			at = (at + 7) / 8 * 8
		}
		offset += size
	}
	return offset
}

// explain turns the analyzer's error into ours.
func (a *analysis) explain(sql string, err error) *sqlerr.Located {
	located := locate(sql, err)
	located.Offset = a.offset(located.Offset)
	if !strings.Contains(err.Error(), errCallback.Error()) || a.pending == nil {
		if sqlerr.KindOf(located) == sqlerr.SQL {
			located.Err = blameColumn(blameExponent(errors.New(a.reword(located.Error()))))
		}
		return located
	}
	located.Err = a.pending
	if missed, ok := errors.AsType[*lookupError](a.pending); ok {
		located.Err = missed.err
		if path := a.findPath(missed); path != nil {
			located.Offset = path.Start
			spellAsWritten(missed.err, path.Path())
		}
	}
	return located
}

// findPath returns where the text first uses a name that a callback failed on, since such errors have no position.
func (a *analysis) findPath(missed *lookupError) (found *syntax.Node) {
	root, shift := tryParse(a.prefix + a.text + a.suffix)
	root.Walk(func(n *syntax.Node) bool {
		if n.Kind == syntax.PathExpression && missed.isAt(n) {
			found = n
		}
		return found == nil
	})
	if found != nil {
		found.Start = a.offset(found.Start - shift)
	}
	return found
}

// internalsPattern matches the second of the two lines that the analyzer puts before a fault in a function's body.
var internalsPattern = lazy.Regexp(`; Analysis of (table-valued )?function \S+ failed[;:]\s`)

// reword takes the analyzer's internals, and ours, out of a message.
func (a *analysis) reword(message string) string {
	message = internalsPattern().ReplaceAllString(message, ": ")
	return strings.NewReplacer(templatedGroup+":", "", declaredGroup+":", "").Replace(a.restoreNames(message))
}
