package solve

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/engine/fn"
	"github.com/bqproof/bqproof/internal/engine/javascript"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/value"
)

//go:embed explore.js
var exploreScript string

// A script is a JavaScript UDF, with the arguments that have been found for it.
type script struct {
	function *ir.Function
	body     fn.Body
	// constants are the texts among the arguments of the calls that it stands for.
	constants []string
	// found has, for each argument, values that give rich results. The richest and shortest come first.
	found map[int][]value.Value
}

// scriptSteps is the work of a call.
const scriptSteps = 100

func (m *Model) script(f *ir.Function, typ *value.Type, args []*term) *term {
	var constants []string
	for _, arg := range args {
		if v, isFixed := arg.fixed(); isFixed && v.Kind() == value.String {
			constants = append(constants, v.Str())
		}
	}
	s := m.scripts.Get(fmt.Sprintf("%q%s", constants, f.Routine.Body), func() *script {
		body, _ := javascript.Scalar(f, nil) // nil for one that needs a library
		return &script{function: f, body: body, constants: constants, found: map[int][]value.Value{}}
	})
	if s.body == nil || !slices.EqualFunc(s.function.Arguments, f.Arguments, (*value.Type).Equal) || !typ.Equal(s.function.Result) {
		return m.opaque(typ, args...)
	}
	return m.term(call{name: "$script", body: s.body, seesNulls: true, script: s}, typ, args...)
}

// literals match the strings and regular expressions of most JavaScript.
var literals = lazy.Regexp(`'([^'\\\n]{1,40})'|"([^"\\\n]{1,40})"|[(=,]\s*/((?:[^/\\\n]|\\.){1,200})/`)

func (s *script) words() value.Value {
	words := append([]string{"a"}, s.constants...)
	for _, match := range literals().FindAllStringSubmatch(s.function.Routine.Body, 100) {
		word := cmp.Or(match[1], match[2], Example(match[3], "", func(int) int { return 0 }))
		if word != "" && word != "object" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return value.NewArray(texts(words...))
}

// explorer returns the function that explore.js makes of the script. It takes a seed, the words, and then the script's own arguments.
func (s *script) explorer(index int) (fn.Body, error) {
	own := s.function.Routine
	routine := &catalog.Routine{Name: own.Name, JavaScript: true, Parameters: []catalog.Parameter{{Name: "seed"}, {Name: "words"}}}
	var names, given []string
	for i, parameter := range own.Parameters {
		names, given = append(names, parameter.Name), append(given, fmt.Sprint("given", i))
		routine.Parameters = append(routine.Parameters, catalog.Parameter{Name: given[i]})
	}
	routine.Body = fmt.Sprintf("const run = function (JSON, Array, %s) {\n%s\n};\nconst args = [%s], index = %d;\n%s",
		strings.Join(names, ", "), own.Body, strings.Join(given, ", "), index, exploreScript)
	types := append([]*value.Type{value.Float64Type, value.ArrayOf(value.StringType)}, s.function.Arguments...)
	return javascript.Scalar(&ir.Function{Routine: routine, Arguments: types, Result: value.StringType}, nil)
}

// explorations is how often a script is run on stand-ins for one argument.
const explorations = 48

// argumentsFor returns values for a STRING or JSON argument. The others are as given, the first time that it is asked.
func (s *script) argumentsFor(env *fn.Env, index int, args []value.Value) []value.Value {
	typ := s.function.Arguments[index]
	if found, isKnown := s.found[index]; isKnown || typ.Kind != value.String && typ.Kind != value.JSON {
		return found
	}
	s.found[index] = nil
	explore, err := s.explorer(index)
	if err != nil {
		return nil
	}
	worth, words := map[string]int{}, s.words()
	for seed := range explorations {
		spelt, _ := explore(env, append([]value.Value{value.NewFloat64(float64(seed + 1)), words}, args...)) // NULL on an error
		document, err := value.ParseJSON(spelt.Str(), 0)
		if err != nil || len(spelt.Str()) > mostScriptText {
			continue
		}
		tried := slices.Clone(args)
		tried[index] = Converted(value.NewJSON(document), typ)
		if typ.Kind == value.String && document.Kind() == value.JSONString {
			tried[index] = value.NewString(document.Str())
		}
		text := Converted(tried[index], value.StringType).Str()
		if result, err := s.body(env, tried); err == nil && worth[text] == 0 && richness(result) > 0 {
			worth[text], s.found[index] = richness(result)*mostScriptText-len(text), append(s.found[index], tried[index])
		}
	}
	slices.SortStableFunc(s.found[index], func(a, b value.Value) int {
		return worth[Converted(b, value.StringType).Str()] - worth[Converted(a, value.StringType).Str()]
	})
	return s.found[index]
}

// guesses returns the arguments that have been found, first as additions to the present one, and then with the wanted text in them.
func (s *script) guesses(env *fn.Env, index int, args []value.Value, wanted value.Value) (guesses []value.Value) {
	found := s.argumentsFor(env, index, args)
	for _, argument := range found[:min(len(found), 4)] {
		guesses = append(guesses, merged(args[index], argument))
	}
	sought := firstText(wanted)
	if sought == "" {
		return append(guesses, found...)
	}
	for _, argument := range found[:min(len(found), 16)] {
		tried := slices.Clone(args)
		tried[index] = argument
		result, _ := s.body(env, tried) // NULL on an error
		if given := firstText(result); given != "" {
			guesses = append(guesses, reworded(argument, given, sought))
		}
	}
	return append(guesses, found...)
}

// firstText returns a STRING, or the first of an array of them, or else "".
func firstText(v value.Value) string {
	if v.Kind() == value.Array && len(v.Items()) > 0 {
		v = v.Items()[0]
	}
	if v.Kind() != value.String {
		return ""
	}
	return v.Str()
}

// reworded returns an argument with one text in the place of another, also where it holds JSON, or JSON within that.
func reworded(argument value.Value, old, added string) value.Value {
	text := Converted(argument, value.StringType).Str()
	if text == old {
		return Converted(value.NewString(added), &value.Type{Kind: argument.Kind()})
	}
	old, added = strconv.Quote(old), strconv.Quote(added)
	escaped := strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace
	text = strings.NewReplacer(escaped(old), escaped(added), old, added).Replace(text)
	return Converted(value.NewString(text), &value.Type{Kind: argument.Kind()})
}

const mostScriptText = 1500

// richness counts the parts of a result that are not NULL, zero or empty. The elements of an array count as its richest.
func richness(v value.Value) (count int) {
	switch kind := v.Kind(); {
	case kind == value.Array || kind == value.Struct:
		for _, item := range v.Items() {
			if kind == value.Array {
				count = max(count, 1+richness(item))
			} else {
				count += richness(item)
			}
		}
		return count
	case v.IsNull() || v.IsNaN() || kind == value.Bool && !v.Bool() || kind.IsNumber() && v.AsFloat64() == 0:
		return 0
	case kind == value.String && v.Str() == "":
		return 0
	}
	return 1
}

// merged returns a text with the JSON of two, so that one column can suit several scripts. The second prevails.
func merged(old, added value.Value) value.Value {
	first, _ := value.ParseJSON(Converted(old, value.StringType).Str(), 0) // nil unless it is JSON
	second, _ := value.ParseJSON(Converted(added, value.StringType).Str(), 0)
	if first == nil || second == nil || first.Kind() != second.Kind() {
		return added
	}
	if first.Kind() == value.JSONArray && len(first.Items()) == 1 && len(second.Items()) == 1 {
		only := merged(value.NewJSON(first.At(0)), value.NewJSON(second.At(0))).JSON()
		return Converted(value.NewJSON(value.ArrayDocument([]*value.Document{only})), &value.Type{Kind: added.Kind()})
	}
	if first.Kind() != value.JSONObject {
		return added
	}
	for _, key := range second.Keys() {
		part, earlier := second.Get(key), first.Get(key)
		switch {
		case earlier == nil || earlier.Kind() != part.Kind():
		case part.Kind() == value.JSONString:
			part = value.StringDocument(merged(value.NewString(earlier.Str()), value.NewString(part.Str())).Str())
		default:
			part = merged(value.NewJSON(earlier), value.NewJSON(part)).JSON()
		}
		first = first.With(key, part)
	}
	return Converted(value.NewJSON(first), &value.Type{Kind: added.Kind()})
}
