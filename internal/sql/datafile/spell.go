package datafile

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/value"
)

var (
	// simpleScalar matches text that looks well without quotes, and needs none anywhere in YAML.
	simpleScalar = lazy.Regexp(`^(-|(\.\./)+)?[\pL\pN_]([\pL\pN_./@+*-]|[ :][\pL\pN_])*$`)
	// otherThanString matches what a reader of YAML may take for another type.
	otherThanString = lazy.Regexp(`^[-\pN]|^(?i:null|true|false|yes|no|on|off)$`)
)

// String returns a string that is Quoted only if it could be misread, inside or outside brackets.
func String(text string) *Node {
	return &Node{Kind: Scalar, Text: text, Quoted: !simpleScalar().MatchString(text) || otherThanString().MatchString(text)}
}

// YAMLString spells String(text).
func YAMLString(text string) string { return String(text).yamlLeaf(true) }

// YAML spells a value on one line. A string keeps its quotes only if it could be misread, and what is not simple gains them.
func (n *Node) YAML() string {
	return n.oneLine(yamlKey, func(leaf *Node) string {
		if leaf.Kind == Scalar && (leaf.Quoted || !simpleScalar().MatchString(leaf.Text)) {
			return YAMLString(leaf.Text)
		}
		return leaf.yamlLeaf(true)
	})
}

// JSON spells a value that holds no !sql on one line. What JSON has no literal for, such as a date, becomes a string.
func (n *Node) JSON() string {
	return n.oneLine(JSONString, func(leaf *Node) string {
		switch {
		case leaf.Kind == Null:
			return "null"
		case !leaf.Quoted && json.Valid([]byte(leaf.Text)):
			return leaf.Text
		}
		return JSONString(leaf.Text)
	})
}

// JSONString spells a string for JSON.
func JSONString(text string) string { return string(value.AppendJSONString(nil, text)) }

// oneLine spells a value with the brackets that YAML and JSON share.
func (n *Node) oneLine(key func(string) string, leaf func(*Node) string) string {
	var parts []string
	switch n.Kind {
	case List:
		for _, item := range n.Items {
			parts = append(parts, item.oneLine(key, leaf))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Mapping:
		for _, field := range n.Fields {
			parts = append(parts, key(field.Name)+": "+field.Value.oneLine(key, leaf))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return leaf(n)
}

// longestKey is the most characters that YAML allows in a key that no question mark opens.
const longestKey = 1024

func yamlKey(name string) string {
	key := YAMLString(name)
	if len(key) > longestKey {
		return "? " + key
	}
	return key
}

// yamlLeaf spells what is no List or Mapping. A Scalar has quotes if it is Quoted, or cannot stand without them.
func (n *Node) yamlLeaf(inBrackets bool) string {
	switch {
	case n.Kind == Null:
		return "null"
	case n.Kind == Expression:
		return "!sql " + (&Node{Kind: Scalar, Text: n.Text}).yamlLeaf(inBrackets)
	case n.Quoted || !mayBeBare(n.Text, inBrackets):
		return quoted(n.Text)
	}
	return n.Text
}

// mayBeBare reports whether YAML reads text on one line, without quotes, as a Scalar that holds just that.
func mayBeBare(text string, inBrackets bool) bool {
	switch {
	case slices.Contains([]string{"", "~", "null", "Null", "NULL", "-"}, text):
	case strings.ContainsAny(text[:1], " ?:,[]{}#&*!|>'\"%@`") || strings.HasPrefix(text, "- "):
	case strings.ContainsAny(text[len(text)-1:], " :") || strings.Contains(text, ": ") || strings.Contains(text, " #"):
	case inBrackets && strings.ContainsAny(text, "?,[]{}"):
	default:
		return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
	}
	return false
}

// quoted prefers the quotes within which a text needs no escapes, as JSON needs none within single ones.
func quoted(text string) string {
	if strings.Contains(text, `"`) && !strings.ContainsFunc(text, func(r rune) bool { return r == '\'' || r > '~' || r < ' ' }) {
		return "'" + text + "'"
	}
	return strconv.Quote(text) // YAML has all of Go's escapes
}
