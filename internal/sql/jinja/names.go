package jinja

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/datafile"
	"github.com/bqproof/bqproof/internal/sql/jinja/python"
)

// Constant makes a function that gives one value, whatever its arguments.
func Constant(result python.Value) python.Function {
	return func(*python.Call) python.Value { return result }
}

// Refusal makes a function that ends the rendering with the reason.
func Refusal(reason string) python.Function {
	return func(*python.Call) python.Value { panic(python.Errorf("%s", reason)) }
}

// Dict makes a dict of some names, in the order of the alphabet.
func Dict(names Names) *python.Dict {
	dict := &python.Dict{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		dict.Set(name, names[name])
	}
	return dict
}

var (
	wholeForm    = lazy.Regexp(`^[-+]?(?:0|[1-9][\d_]*)$`)
	fractionForm = lazy.Regexp(`^(?:[-+]?\d+\.\d*|\.\d+)(?:[eE][-+]\d+)?$`)
)

// ValueOf returns what a template sees of a value from YAML or JSON. A date stays the text that was typed, as does 007.
func ValueOf(node *datafile.Node) python.Value {
	switch node.Kind {
	case datafile.Null:
		return nil
	case datafile.List:
		items := make([]python.Value, len(node.Items))
		for i, item := range node.Items {
			items[i] = ValueOf(item)
		}
		return &python.List{Items: items}
	case datafile.Mapping:
		dict := &python.Dict{}
		for _, field := range node.Fields {
			dict.Set(field.Name, ValueOf(field.Value))
		}
		return dict
	}
	if node.Quoted {
		return node.Text
	}
	if word := strings.ToLower(node.Text); word == "true" || word == "false" {
		return word == "true"
	}
	if whole, err := strconv.Atoi(strings.ReplaceAll(node.Text, "_", "")); err == nil && wholeForm().MatchString(node.Text) {
		return whole
	}
	if number, err := strconv.ParseFloat(node.Text, 64); err == nil && fractionForm().MatchString(node.Text) {
		return number
	}
	return node.Text
}
