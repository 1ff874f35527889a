package dialect

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
	_ "unsafe" // for go:linkname

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/sqlerr"
)

// The binding frees its objects only in finalizers, and the collector cannot see the megabytes behind them.
// These are those finalizers, which may be called twice.

//go:linkname freeParserOutput github.com/goccy/go-googlesql.(*ParserOutput).free
func freeParserOutput(*gs.ParserOutput)

// lock guards every use of the binding, and all of this package's caches.
var lock sync.Mutex

var language = sync.OnceValue(func() *gs.LanguageOptions {
	check(gs.Init())
	return newLanguage()
})

// failure unwinds to the nearest attempt. A tree is read through thousands of getters that can each fail,
// so within this package errors travel as panics, as in encoding/gob.
type failure struct{ err error }

func fail(offset int, err error) { panic(failure{&sqlerr.Located{Offset: offset, Err: err}}) }

// check is for calls into the binding that no SQL can make fail.
func check(err error) {
	if err != nil {
		fail(0, sqlerr.Internalf("analyzer: %v", err))
	}
}

func must[T any](result T, err error) T {
	check(err)
	return result
}

// attempt returns work's result, or the error that it failed with.
func attempt[T any](work func() T) (result T, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.err
		default:
			err = &sqlerr.Located{Err: sqlerr.Internalf("analyzer: %v", cause)}
		}
	}()
	return work(), nil
}

// exclusively is attempt with the binding started and locked.
func exclusively[T any](work func() T) (T, error) {
	lock.Lock()
	defer lock.Unlock()
	return attempt(func() T {
		language()
		return work()
	})
}

var positionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` \[at (\d+):(\d+)\]`) })

// locate turns one of the binding's errors about sql, which are bare text, into a message and an offset.
func locate(sql string, err error) *sqlerr.Located {
	message, offset := err.Error(), 0
	if all := positionPattern().FindAllStringSubmatchIndex(message, -1); all != nil {
		at := all[len(all)-1]
		line, _ := strconv.Atoi(message[at[2]:at[3]])
		column, _ := strconv.Atoi(message[at[4]:at[5]])
		message, offset = message[:at[0]]+message[at[1]:], offsetOf(sql, line, column)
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
