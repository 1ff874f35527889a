package jinja

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nikolalohinski/gonja/v2/exec"

	"github.com/bqproof/bqproof/generator/suite"
)

// Call is a template's call of a Function.
type Call struct{ arguments *exec.VarArgs }

// Texts returns the positional arguments as they would print.
func (c Call) Texts() []string {
	texts := make([]string, len(c.arguments.Args))
	for i, argument := range c.arguments.Args {
		texts[i] = argument.String()
	}
	return texts
}

// Argument returns the argument in that place or of that name, or nil.
func (c Call) Argument(place int, name string) *exec.Value {
	if place < len(c.arguments.Args) {
		return c.arguments.Args[place]
	}
	return c.arguments.KwArgs[name]
}

// Function makes a function for Names. Its error ends the rendering, and is all that Render says.
func Function(body func(Call) (any, error)) any {
	return func(arguments *exec.VarArgs) *exec.Value {
		result, err := body(Call{arguments})
		if err != nil {
			panic(err)
		}
		return exec.ToValue(result)
	}
}

// Constant makes a function that gives one value, whatever its arguments.
func Constant(result any) any { return Function(func(Call) (any, error) { return result, nil }) }

// Refusal makes a function that ends the rendering with the reason.
func Refusal(reason string) any {
	return func(*exec.VarArgs) string { panic(reason) }
}

// Lookup makes a function such as var(NAME, DEFAULT) over mappings, which may be nil. The first that has the name wins.
func Lookup(what string, mappings ...*suite.Node) any {
	return Function(func(call Call) (any, error) {
		name := call.Argument(0, "name")
		if name == nil {
			return nil, fmt.Errorf("%s needs a name", what)
		}
		for _, mapping := range mappings {
			if found := mapping.Get(name.String()); found != nil && !strings.Contains(found.Text, "{{") {
				return ValueOf(found), nil
			} else if found != nil {
				return nil, fmt.Errorf("%s(%q) is a template itself", what, name.String())
			}
		}
		fallback := call.Argument(1, "default")
		if fallback == nil {
			return nil, fmt.Errorf("%s(%q) has no value here", what, name.String())
		}
		return fallback, nil
	})
}

// ValueOf returns what a template sees of a value from YAML or JSON.
func ValueOf(node *suite.Node) any {
	switch node.Kind {
	case suite.Null:
		return nil
	case suite.List:
		items := make([]any, len(node.Items))
		for i, item := range node.Items {
			items[i] = ValueOf(item)
		}
		return items
	case suite.Mapping:
		// A Dict, unlike a map, keeps the order of its keys.
		fields := exec.NewDict()
		for _, field := range node.Fields {
			fields.Pairs = append(fields.Pairs, &exec.Pair{Key: exec.AsValue(field.Name), Value: exec.AsValue(ValueOf(field.Value))})
		}
		return fields
	}
	if node.Quoted {
		return node.Text
	} else if word := strings.ToLower(node.Text); word == "true" || word == "false" {
		return word == "true"
	} else if whole, err := strconv.Atoi(node.Text); err == nil {
		return whole
	} else if number, err := strconv.ParseFloat(node.Text, 64); err == nil && strings.Contains(node.Text, ".") {
		return number
	}
	return node.Text
}
