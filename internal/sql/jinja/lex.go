package jinja

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/jinja/python"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	textToken
	nameToken
	stringToken
	numberToken
	// markToken is an operator, or one of {{ }} {% %} without its sign.
	markToken
)

type token struct {
	kind   tokenKind
	text   string
	offset int
}

// tokenBytes is about what a token takes, with the node that it becomes.
const tokenBytes = 256

var (
	opening    = lazy.Regexp(`\{[{%#][-+]?`)
	rawOpening = lazy.Regexp(`^\s*raw\s*-?%\}`)
	rawClosing = lazy.Regexp(`\{%([-+]?)\s*endraw\s*[-+]?%\}`)
	commentEnd = lazy.Regexp(`-?#\}`)
	tagEnds    = map[string]func() *regexp.Regexp{"}}": lazy.Regexp(`^-?\}\}`), "%}": lazy.Regexp(`^[-+]?%\}`)}

	floatForm = lazy.Regexp(`^(?i)\d(?:_?\d)*(?:(?:\.\d(?:_?\d)*)?e[-+]?\d(?:_?\d)*|\.\d(?:_?\d)*)`)
	// forms are tried in order.
	forms = []struct {
		kind    tokenKind
		pattern func() *regexp.Regexp
	}{
		{numberToken, floatForm},
		{numberToken, lazy.Regexp(`^(?i:0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*)`)},
		{nameToken, lazy.Regexp(`^[\pL_][\pL\pN\pM_]*`)},
		{stringToken, lazy.Regexp(`^(?s:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")`)},
		{markToken, lazy.Regexp(`^(?://|\*\*|[=!<>]=|[-+/*%~\[\](){}<>=.:|,])`)},
	}
)

type lexer struct {
	*rendering
	text   string
	offset int
	tokens []token
}

// lex splits a template, less its last line break. Comments and the white space that a minus sign removes are left out.
func (r *rendering) lex(text string) []token {
	l := &lexer{rendering: r, text: strings.TrimSuffix(text, "\n")}
	for {
		found := opening().FindStringIndex(l.rest())
		if found == nil {
			l.addText(len(l.rest()), false)
			return append(l.tokens, token{offset: l.offset})
		}
		mark := l.rest()[found[0]:found[1]]
		l.addText(found[0], strings.HasSuffix(mark, "-"))
		start := l.offset
		l.place.offset, l.offset = start, start+len(mark)
		switch raw := rawOpening().FindString(l.rest()); {
		case mark[1] == '#':
			end := l.find(commentEnd(), "#}")
			l.offset += end[0]
			l.close(end[1] - end[0])
		case mark[1] == '%' && raw != "":
			l.close(len(raw))
			end := l.find(rawClosing(), "{% endraw %}")
			l.addText(end[0], l.rest()[end[2]:end[3]] == "-")
			l.close(end[1] - end[0])
		default:
			l.add(token{markToken, mark[:2], start})
			l.tag(map[byte]string{'{': "}}", '%': "%}"}[mark[1]])
		}
	}
}

func (l *lexer) rest() string { return l.text[l.offset:] }

func (l *lexer) add(t token) {
	l.Spend(tokenBytes)
	l.tokens = append(l.tokens, t)
}

func (l *lexer) addText(length int, trimmed bool) {
	text := l.rest()[:length]
	if trimmed {
		text = strings.TrimRightFunc(text, python.IsSpace)
	}
	if text != "" {
		l.add(token{textToken, text, l.offset})
	}
	l.offset += length
}

func (l *lexer) skipSpace() {
	l.offset = len(l.text) - len(strings.TrimLeftFunc(l.rest(), python.IsSpace))
}

// close passes the end of a tag, and the white space after it if it has a minus sign.
func (l *lexer) close(length int) {
	l.offset += length
	if length > 2 && l.text[l.offset-3] == '-' {
		l.skipSpace()
	}
}

func (l *lexer) find(pattern *regexp.Regexp, closing string) []int {
	found := pattern.FindStringSubmatchIndex(l.rest())
	if found == nil {
		panic(unclosed(closing))
	}
	return found
}

func unclosed(closing string) python.Error {
	return python.Errorf("invalid Jinja: this has no %s", closing)
}

func (l *lexer) tag(closing string) {
	for brackets := 0; ; {
		l.skipSpace()
		if end := tagEnds[closing]().FindString(l.rest()); end != "" && brackets <= 0 {
			l.add(token{markToken, closing, l.offset})
			l.close(len(end))
			return
		}
		if l.rest() == "" {
			panic(unclosed(closing))
		}
		next := l.word()
		if next.kind == markToken && strings.Contains("([{", next.text) {
			brackets++
		} else if next.kind == markToken && strings.Contains(")]}", next.text) {
			brackets--
		}
		l.add(next)
		l.offset += len(next.text)
	}
}

func (l *lexer) word() token {
	for _, form := range forms {
		// After a dot a number is an index, as in rows.0.1.
		if text := form.pattern().FindString(l.rest()); text != "" && (form.pattern() != floatForm() || l.text[l.offset-1] != '.') {
			return token{form.kind, text, l.offset}
		}
	}
	l.place.offset = l.offset
	r, _ := utf8.DecodeRuneInString(l.rest())
	panic(python.Errorf("invalid Jinja: unexpected character %q", r))
}

func numberOf(text string) python.Value {
	if floatForm().MatchString(text) {
		number, _ := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64) // One that is too large is infinite in Python too.
		return number
	}
	number, err := strconv.ParseInt(text, 0, 64)
	if err != nil {
		panic(python.ErrLargeInt)
	}
	return int(number)
}

var escape = lazy.Regexp(`(?s)\\(?:[0-7]{1,3}|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|.)`)

// stringOf reads a literal, with Python's escapes.
func stringOf(quoted string) string {
	return escape().ReplaceAllStringFunc(quoted[1:len(quoted)-1], func(whole string) string {
		first, _ := utf8.DecodeRuneInString(whole[1:])
		digits, base := whole[2:], 16
		switch simple := strings.IndexRune(`\'"abfnrtv`, first); {
		case first == '\n':
			return ""
		case simple >= 0:
			return "\\'\"\a\b\f\n\r\t\v"[simple : simple+1]
		case first >= utf8.RuneSelf:
			return python.Escape(first) // Jinja escapes the character before it reads the backslash.
		case '0' <= first && first <= '7':
			digits, base = whole[1:], 8
		case !strings.ContainsRune("xuUN", first):
			return whole
		}
		code, err := strconv.ParseInt(digits, base, 32)
		if err != nil || !utf8.ValidRune(rune(code)) {
			panic(python.Errorf("the escape %s is invalid, or not supported", whole))
		}
		return string(rune(code))
	})
}
