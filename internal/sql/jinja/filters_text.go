package jinja

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/jinja/python"
)

// onText makes a filter that takes any value as its text, and under which Markup stays Markup.
func onText(filter func(string, *python.Call) python.Value) Filter {
	return func(v python.Value, c *python.Call) python.Value {
		result := filter(python.Str(v), c)
		if is[python.Markup](v) {
			return toMarkup(result)
		}
		return result
	}
}

func toMarkup(v python.Value) python.Markup { return python.Markup(python.Str(v)) }

// plainText takes a value that must be a str, for a filter that would escape its arguments if it were Markup.
func plainText(v python.Value, c *python.Call) string {
	if is[python.Markup](v) {
		panic(python.Unsupported("%s on the result of safe or tojson", c.Name))
	}
	return python.Text(v)
}

func center(text string, c *python.Call) python.Value {
	return python.Center(text, python.Int(c.Bind(python.Optional("width", 80))[0]), " ")
}

func trim(text string, c *python.Call) python.Value {
	return strings.TrimFunc(text, python.Stripped(c.Bind(python.Optional("chars", nil))[0]))
}

var titleWord = lazy.Regexp(`[^-({\[<\s\v\x1c-\x1f\x{85}\pZ]+`)

// title differs from str.title in where words begin.
func title(v python.Value) string {
	return titleWord().ReplaceAllStringFunc(python.Str(v), func(word string) string {
		_, size := utf8.DecodeRuneInString(word)
		return python.Upper(word[:size]) + python.Lower(word[size:])
	})
}

func wordCount(v python.Value) (count int) {
	isGap := func(r rune) bool { return r != '_' && !unicode.In(r, unicode.Letter, unicode.Number) }
	for range strings.FieldsFuncSeq(python.Str(v), isGap) {
		count++
	}
	return count
}

func replace(v python.Value, c *python.Call) python.Value {
	args := c.Bind(python.Required("old"), python.Required("new"), python.Optional("count", nil))
	count := -1
	if args[2] != nil {
		count = python.Int(args[2])
	}
	return python.Replace(python.Str(v), python.Str(args[0]), python.Str(args[1]), count)
}

func format(v python.Value, c *python.Call) python.Value {
	if !is[python.Markup](v) {
		v = python.Str(v)
	}
	switch {
	case python.Len(&c.Keywords) == 0:
		return python.Interpolate(plainText(v, c), python.Tuple(c.Positional))
	case len(c.Positional) > 0:
		panic(python.Errorf("format takes its arguments either all by name or all without"))
	}
	return python.Interpolate(plainText(v, c), &c.Keywords)
}

// indentation reads a width, which is a number of spaces or a text.
func indentation(width python.Value) string {
	if text, isText := width.(string); isText {
		return text
	}
	return python.Text(python.Operate("*", " ", python.Int(width)))
}

func indent(v python.Value, c *python.Call) python.Value {
	args := c.Bind(python.Optional("width", 4), python.Optional("first", false), python.Optional("blank", false))
	margin, lines := indentation(args[0]), python.SplitLines(python.Text(v)+"\n", false)
	python.Fit(len(lines), len(margin))
	for i, line := range lines {
		if i == 0 && python.Truth(args[1]) || i > 0 && (line != "" || python.Truth(args[2])) {
			lines[i] = margin + line
		}
	}
	if is[python.Markup](v) {
		return toMarkup(strings.Join(lines, "\n"))
	}
	return strings.Join(lines, "\n")
}

func truncate(v python.Value, c *python.Call) python.Value {
	args := c.Bind(python.Optional("length", 255), python.Optional("killwords", false),
		python.Optional("end", "..."), python.Optional("leeway", 5))
	text, length, end, leeway := plainText(v, c), python.Int(args[0]), plainText(args[2], c), python.Int(args[3])
	if length < python.Len(end) || leeway < 0 {
		panic(python.Errorf("truncate needs room for its end, and a leeway of 0 or more"))
	}
	if python.Len(text)-leeway <= length {
		return text
	}
	kept := string([]rune(text)[:length-python.Len(end)])
	if space := strings.LastIndexByte(kept, ' '); space >= 0 && !python.Truth(args[1]) {
		kept = kept[:space]
	}
	return kept + end
}
