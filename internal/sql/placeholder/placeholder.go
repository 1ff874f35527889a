// Package placeholder fills in templates whose only syntax is a name between two marks, such as ${x}, {x} or @@X@@.
//
// Start at Parse, then Render.
package placeholder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/datafile"
)

// A Pattern is what stands on either side of a name.
type Pattern struct{ Before, After string }

// These have the escapes of the tools that use them.
var (
	// dollar is that of Python's string.Template and of the shell. bareDollar is their form without braces.
	dollar     = Pattern{"${", "}"}
	bareDollar = Pattern{"$", ""}
	// braces is that of Python's str.format.
	braces = Pattern{"{", "}"}
	// percent is that of Python's % operator.
	percent = Pattern{"%(", ")s"}
)

const nameWord = "NAME"

// Parse reads a pattern such as "${NAME}".
func Parse(text string) (pattern Pattern, ok bool) {
	before, after, _ := strings.Cut(text, nameWord)
	return Pattern{before, after}, strings.Count(text, nameWord) == 1 && before != ""
}

var (
	plainName  = lazy.Regexp(`^[\pL_][\pL\pN_]*`)
	dottedName = lazy.Regexp(`^[\pL_][\pL\pN_]*(?:[.-][\pL\pN_]+)*`)
)

// match returns the name in the placeholder with which a text begins, and that placeholder's length, or 0.
func (p Pattern) match(text string) (name string, length int) {
	rest, found := strings.CutPrefix(text, p.Before)
	if !found {
		return "", 0
	}
	if p.After == "" {
		name = plainName().FindString(rest)
	} else {
		name = dottedName().FindString(rest)
		// A mark such as the __ of __NAME__ is made of the same characters as a name.
		if end := strings.Index(rest[:min(len(name)+len(p.After), len(rest))], p.After); end >= 0 {
			name = name[:end]
		}
	}
	if name == "" || !strings.HasPrefix(rest[len(name):], p.After) {
		return "", 0
	}
	return name, len(p.Before) + len(name) + len(p.After)
}

// Values are what placeholders stand for.
type Values interface {
	// Lookup returns nil for a name without a value.
	Lookup(name string) *datafile.Node
	// Missing words the mistake of such a name.
	Missing(name string) string
}

// Render fills in all of the patterns at once, so that no value is searched for placeholders.
// A text without any is returned as it is.
func Render(template *datafile.SQL, patterns []Pattern, values Values) (*datafile.SQL, datafile.Problems) {
	r := &renderer{template: template, values: values, patterns: slices.Clone(patterns)}
	slices.SortStableFunc(r.patterns, func(a, b Pattern) int { return cmp.Compare(len(b.Before), len(a.Before)) })
	for r.offset < len(template.Text) && len(r.problems) < datafile.MaxFileProblems {
		if !r.escape() && !r.placeholder() && !r.shellForm() && !r.formatForm() && !r.percentForm() {
			r.offset++
		}
		if r.output.Len() > datafile.MaxFileBytes {
			const message = "the template gives more than the limit of %d MiB"
			return nil, datafile.Problemf(template.At(r.offset), message, datafile.MaxFileBytes>>20)
		}
	}
	if r.copied == 0 {
		return template, nil
	}
	r.replace(0, "")
	return r.output.SQL(template), r.problems
}

type renderer struct {
	template *datafile.SQL
	patterns []Pattern
	values   Values
	output   datafile.Rendering
	problems datafile.Problems
	// The text from copied up to offset has yet to be written.
	copied, offset int
	// open counts the braces that began no placeholder, and are not closed yet.
	open int
}

func (r *renderer) rest() string { return r.template.Text[r.offset:] }

func (r *renderer) has(pattern Pattern) bool { return slices.Contains(r.patterns, pattern) }

// replace writes text in place of the next bytes.
func (r *renderer) replace(length int, text string) {
	r.output.Copy(r.template, r.copied, r.offset)
	r.output.Insert(text, r.template, r.offset)
	r.offset += length
	r.copied = r.offset
}

func (r *renderer) fail(length int, message string) {
	r.problems.Addf(r.template.At(r.offset), "%s", message)
	r.replace(length, "")
}

// fill writes the value of a name in place of the next bytes.
func (r *renderer) fill(length int, name string) {
	switch value := r.values.Lookup(name); {
	case value == nil:
		r.fail(length, r.values.Missing(name))
	case value.Kind != datafile.Scalar:
		r.fail(length, fmt.Sprintf(`the value of %q must be a text or a number; write "" for an empty one`, name))
	default:
		r.replace(length, value.Text)
	}
}

func (r *renderer) placeholder() bool {
	for _, pattern := range r.patterns {
		if name, length := pattern.match(r.rest()); length > 0 {
			r.fill(length, name)
			return true
		}
	}
	return false
}

func (r *renderer) escape() bool {
	next := r.rest()[:min(len(r.rest()), 2)]
	switch {
	case next == "$$" && (r.has(dollar) || r.has(bareDollar)):
	case next == "%%" && r.has(percent):
	case next == `\$` && r.isPlaceholderAfterBackslash():
	case (next == "{{" || next == "}}") && r.has(braces) && r.open == 0:
	default:
		return false
	}
	r.replace(len(next), next[1:])
	return true
}

// isPlaceholderAfterBackslash tells the shell's escape from the \$ of a regular expression.
func (r *renderer) isPlaceholderAfterBackslash() bool {
	rest := r.rest()[1:]
	name, length := bareDollar.match(rest)
	return r.has(dollar) && strings.HasPrefix(rest, dollar.Before) ||
		length > 0 && (r.has(bareDollar) || r.has(dollar) && r.values.Lookup(name) != nil)
}

var (
	shellDefault   = lazy.Regexp(`^\$\{(\w+):-([^{}$\\"'\x60]*)\}`)
	shellOperation = lazy.Regexp(`^\$\{(?:[#!]\w+|\w+[-:#%/^,=?+@\[][^}\n]*)\}`)
	formatField    = lazy.Regexp(`^\{[\pL_][\pL\pN_.]*(?:![rsa]|:[^\s{}]|\[)[^{}\n]*\}`)
	percentField   = lazy.Regexp(`^%\([\pL_]\w*\)[-+#0]*\d*(?:\.\d+)?[diouxXeEfFgGcrsa]`)
)

// shellForm takes what the tools of dollar have besides ${x}. A bare $x without a value stays, since SQL has its own uses for that.
func (r *renderer) shellForm() bool {
	if r.rest()[0] != '$' || !r.has(dollar) {
		return false
	}
	if name, length := bareDollar.match(r.rest()); length > 0 && r.values.Lookup(name) != nil {
		r.fill(length, name)
	} else if match := shellDefault().FindStringSubmatch(r.rest()); match != nil {
		if value := r.values.Lookup(match[1]); value == nil || value.Kind == datafile.Scalar && value.Text == "" {
			r.replace(len(match[0]), match[2])
		} else {
			r.fill(len(match[0]), match[1])
		}
	} else if form := shellOperation().FindString(r.rest()); form != "" {
		r.fail(len(form), form+" is not supported; of the shell's expansions there are only ${x} and ${x:-default}")
	} else {
		return false
	}
	return true
}

// formatForm refuses the fields of str.format that are more than a name, and keeps count of the braces that are no field.
// Those stay, as in \d{4} or in JSON, since a file that holds them is filled in by plain replacement.
func (r *renderer) formatForm() bool {
	if !r.has(braces) {
		return false
	}
	switch r.rest()[0] {
	case '{':
		if form := formatField().FindString(r.rest()); form != "" {
			r.fail(len(form), form+" is not supported; a placeholder holds only a name, with no format, conversion or index")
			return true
		}
		r.open++
	case '}':
		r.open = max(r.open-1, 0)
	}
	return false
}

// percentForm refuses the conversions of the % operator other than a plain s, which would otherwise stay in a string unseen.
func (r *renderer) percentForm() bool {
	if r.rest()[0] != '%' || !r.has(percent) {
		return false
	}
	form := percentField().FindString(r.rest())
	if form != "" {
		r.fail(len(form), form+" is not supported; of the conversions of % there is only %(x)s")
	}
	return form != ""
}
