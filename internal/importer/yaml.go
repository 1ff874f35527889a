package importer

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bqproof/bqproof/generator/suite"
)

// A mapping gathers keys in order. Its methods leave out a key whose value is nil, empty or false.
type mapping struct{ *yaml.Node }

func newMapping() mapping { return mapping{&yaml.Node{Kind: yaml.MappingNode}} }

func (m mapping) set(key string, value *yaml.Node) mapping {
	if value != nil {
		m.Content = append(m.Content, text(key), value)
	}
	return m
}

func (m mapping) text(key, value string) mapping {
	if value == "" {
		return m
	}
	return m.set(key, text(value))
}

func (m mapping) flag(key string, value bool) mapping {
	if !value {
		return m
	}
	return m.set(key, plain("true"))
}

func (m mapping) orNil() *yaml.Node {
	if len(m.Content) == 0 {
		return nil
	}
	return m.Node
}

// text is quoted only where YAML would read it as something else.
func text(value string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if value == "<<" {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// plain stays unquoted wherever YAML's syntax allows.
func plain(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

func optionalText(value *suite.Text) *yaml.Node {
	if value == nil {
		return nil
	}
	return text(value.Value)
}

func optionalSQL(sql *suite.SQL) *yaml.Node {
	if sql == nil {
		return nil
	}
	return text(tidy(sql.Text))
}

func texts(values []suite.Text) *yaml.Node {
	return inline(listOf(values, func(value suite.Text) *yaml.Node { return text(value.Value) }))
}

// listOf returns nil for no items.
func listOf[T any](items []T, spell func(T) *yaml.Node) *yaml.Node {
	if len(items) == 0 {
		return nil
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range items {
		list.Content = append(list.Content, spell(item))
	}
	return list
}

// valueOf spells a value so that it is read back as it was typed, since quotes bear on the type that is inferred.
func valueOf(value *suite.Node) *yaml.Node {
	if value == nil {
		return nil
	}
	switch value.Kind {
	case suite.Null:
		return plain("null")
	case suite.Expression:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!sql", Value: value.Text}
	case suite.List:
		if len(value.Items) == 0 {
			return &yaml.Node{Kind: yaml.SequenceNode}
		} else if value.Items[0].Kind == suite.Mapping {
			return listOf(value.Items, valueOf)
		}
		return inline(listOf(value.Items, valueOf))
	case suite.Mapping:
		entry := newMapping()
		for _, field := range value.Fields {
			entry.set(field.Name, valueOf(field.Value))
		}
		return inline(entry.Node)
	}
	if node := plain(value.Text); !value.Quoted && node.ShortTag() != "!!null" && node.ShortTag() != "!!merge" {
		return node
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: value.Text}
}

const inlineWidth = 110

// inline puts a list or mapping, which may be nil, on one line if it is short.
func inline(node *yaml.Node) *yaml.Node {
	if node != nil && width(node) <= inlineWidth {
		node.Style = yaml.FlowStyle
	}
	return node
}

// width is about that of a node on one line. A plain value that would need quotes there does not fit.
func width(node *yaml.Node) int {
	if node.Tag == "" && node.Style == 0 && strings.ContainsAny(node.Value, ",:?[]{}\n") {
		return inlineWidth + 1
	}
	total := len(node.Value) + 2
	for _, child := range node.Content {
		total += width(child)
	}
	return total
}
