package solve

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/engine/fn"
	"github.com/bqproof/bqproof/internal/engine/functions"
	"github.com/bqproof/bqproof/internal/engine/functions/jsonfn"
	"github.com/bqproof/bqproof/internal/search/input"
	"github.com/bqproof/bqproof/internal/sql/geo"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// opposites pairs the functions of one argument that undo each other.
var opposites = [][2]string{
	{"to_hex", "from_hex"}, {"to_base64", "from_base64"}, {"to_base32", "from_base32"}, {"reverse", "reverse"},
	{"timestamp_micros", "unix_micros"}, {"timestamp_millis", "unix_millis"}, {"timestamp_seconds", "unix_seconds"},
	{"date_from_unix_date", "unix_date"}, {"net.ip_from_string", "net.ip_to_string"},
}

// run calls a built-in function on scalars, and returns NULL on an error.
func (p *problem) run(name string, result *value.Type, args ...value.Value) value.Value {
	scalar, exists := functions.Scalar(name)
	if !exists || slices.ContainsFunc(args, value.Value.IsNull) {
		return null
	}
	site := fn.Call{Name: name, Result: result}
	for _, arg := range args {
		site.Args = append(site.Args, fn.Arg{Type: &value.Type{Kind: arg.Kind()}, Constant: &arg})
	}
	body, err := scalar.Bind(site)
	if err != nil {
		return null
	}
	v, _ := call{body: body}.apply(&p.env, args) // NULL on an error
	return v
}

// inverses returns guesses for one argument, from what is known of the function.
func (p *problem) inverses(i int) []value.Value {
	name, typ, wanted := p.call.name, p.term.args[i].typ, p.concrete(p.term, p.wish)
	if wanted.IsNull() {
		return nil
	}
	if p.call.script != nil {
		return p.call.script.guesses(&p.env, i, p.args, wanted)
	}
	for _, pair := range opposites {
		if at := slices.Index(pair[:], name); at >= 0 {
			return []value.Value{p.run(pair[1-at], typ, wanted)}
		}
	}
	verb, noun, _ := strings.Cut(name, "_")
	switch {
	case verb == "parse" && wanted.Kind().IsTemporal() && i == 1:
		return []value.Value{p.run("format_"+noun, typ, p.args[0], wanted)}
	case verb == "format" && typ.Kind.IsTemporal() && !p.wish.isAny:
		if parsed := p.run("parse_"+strings.ToLower(typ.Kind.String()), typ, p.args[0], wanted); parsed.Clock().Year() != 1970 {
			return []value.Value{parsed}
		}
	case verb == "json" || name == "$subscript":
		return p.documents(i, wanted)
	case name == "parse_json":
		return []value.Value{Converted(wanted, typ)}
	case typ.Kind == value.Geography:
		return p.geographies(i)
	case typ.Kind == value.Array:
		return p.arrays(i, wanted)
	case typ.Kind == value.Struct && name == "$field":
		items := slices.Clone(wholeOr(p.args[0], typ).Items())
		items[p.args[1].Int64()] = wanted
		return []value.Value{value.NewStruct(items)}
	case typ.Kind == value.String && i == 0:
		return texts(p.subjects(wanted)...)
	}
	return nil
}

func wholeOr(v value.Value, t *value.Type) value.Value {
	if v.IsNull() {
		return wholeSample(t, "", 0)
	}
	return v
}

// text returns an argument, or "" if it is no STRING.
func (p *problem) text(i int) string {
	if i < len(p.args) && p.args[i].Kind() == value.String {
		return p.args[i].Str()
	}
	return ""
}

// subjects returns guesses for the first argument of a function of text.
func (p *problem) subjects(wanted value.Value) []string {
	own, result := p.text(0), ""
	if wanted.Kind() == value.String && !p.wish.isAny {
		result = wanted.Str()
	}
	switch name := p.call.name; name {
	case "$like":
		return around(own, likeExample(p.text(1)))
	case "regexp_contains", "regexp_instr", "regexp_extract", "regexp_substr", "regexp_extract_all":
		captures := []string{result}
		if len(wanted.Items()) > 0 && !p.wish.isAny {
			captures = stringsOf(wanted)
		}
		for i, captured := range captures {
			captures[i] = Example(p.text(1), captured, p.patternChoice)
		}
		part := strings.Join(captures, " ")
		letters := []rune(own)
		return append(around(own, part), string(letters[:len(letters)/2])+part+string(letters[len(letters)/2:]), strconv.Quote(part))
	case "starts_with", "ends_with", "contains_substr", "search":
		return around(own, p.text(1))
	case "length", "char_length", "character_length", "byte_length":
		return []string{strings.Repeat("a", int(max(0, min(wanted.Int64(), 300))))}
	case "substr", "substring", "left", "right":
		return p.overlays(own, wanted.Str())
	case "split":
		return []string{strings.Join(stringsOf(wanted), p.separator())}
	case "net.host", "net.reg_domain", "net.public_suffix":
		return []string{"https://" + result + "/", "https://site." + result + "/", "https://site" + string(rune('a'+p.number%26)) + ".com/"}
	}
	return nil
}

func (p *problem) separator() string {
	if len(p.args) > 1 {
		return p.text(1)
	}
	return ","
}

func (p *problem) patternChoice(count int) int {
	if p.chance(2 * p.Noise) {
		return p.rng.IntN(count)
	}
	return p.number % count
}

// around returns texts that hold a part. Those that keep a text which something relies on come first.
func around(own, part string) []string {
	if isPlain().MatchString(own) {
		return []string{part, own + part, part + own}
	}
	return []string{own + part, part + own, own + " " + part, part}
}

// isPlain matches what samples look like.
var isPlain = lazy.Regexp(`^[a-z]*\d*$`)

func stringsOf(array value.Value) (parts []string) {
	for _, item := range array.Items() {
		parts = append(parts, item.Str())
	}
	return parts
}

// overlays returns texts that have a part where SUBSTR, LEFT or RIGHT takes it from.
func (p *problem) overlays(own, part string) []string {
	start := 0
	if strings.HasPrefix(p.call.name, "sub") {
		start = int(max(0, min(p.args[1].Int64()-1, 100)))
	}
	letters := []rune(own)
	for len(letters) < start {
		letters = append(letters, '0')
	}
	head, rest := string(letters[:start]), letters[min(start+len([]rune(part)), len(letters)):]
	return []string{head + part + string(rest), head + part, string(letters[:max(0, len(letters)-len([]rune(part)))]) + part}
}

func (p *problem) arrays(i int, wanted value.Value) []value.Value {
	switch p.call.name {
	case "array_length":
		items := slices.Clone(p.args[i].Items())
		for len(items) < int(min(wanted.Int64(), input.MostElements)) {
			items = append(items, p.elementSample(p.term.args[i], len(items)))
		}
		return []value.Value{value.NewArray(items[:max(0, min(len(items), int(wanted.Int64())))])}
	case "array_reverse":
		items := slices.Clone(wanted.Items())
		slices.Reverse(items)
		return []value.Value{value.NewArray(items)}
	case "array_to_string":
		return []value.Value{value.NewArray(texts(strings.Split(wanted.Str(), p.text(1))...))}
	}
	return nil
}

// geographies returns the other argument, and its centre.
func (p *problem) geographies(i int) (guesses []value.Value) {
	for j, other := range p.args {
		if j == i || other.Kind() != value.Geography {
			continue
		}
		if at, found := positionOf(other); found {
			if point, err := geo.NewPoint(at.X, at.Y); err == nil {
				guesses = append(guesses, value.NewGeography(point))
			}
		}
		guesses = append(guesses, other)
	}
	if own := p.args[i]; !own.IsNull() && own.Geography().Dimension() > 0 {
		slices.Reverse(guesses)
	}
	return append(guesses, input.Sample(value.GeographyType, "area", p.number%input.Samples))
}

// documents returns the first argument of a function of JSON, with the wished value at its path.
func (p *problem) documents(i int, wanted value.Value) (guesses []value.Value) {
	if i != 0 {
		return nil
	}
	var steps []jsonfn.Step
	switch {
	case p.call.name == "$subscript" && p.args[1].Kind() == value.Int64:
		steps = []jsonfn.Step{{Index: p.args[1].Int64()}}
	case p.call.name == "$subscript":
		steps = []jsonfn.Step{{Key: p.text(1), IsKey: true}}
	case len(p.args) > 1:
		steps = jsonfn.Steps(p.text(1))
	}
	whole, _ := value.ParseJSON(Converted(p.args[0], value.StringType).Str(), 0) // nil for a sample that is no JSON
	for _, part := range partsFor(wanted) {
		guesses = append(guesses, Converted(value.NewJSON(withPart(whole, steps, part)), p.term.args[0].typ))
	}
	return guesses
}

// partsFor returns the JSON values that a function may have turned into a value.
func partsFor(v value.Value) (parts []*value.Document) {
	switch v.Kind() {
	case value.JSON:
		return []*value.Document{v.JSON()}
	case value.Array:
		var items []*value.Document
		for _, item := range v.Items() {
			items = append(items, partsFor(item)[0])
		}
		return []*value.Document{value.ArrayDocument(items)}
	case value.String:
		if parsed, err := value.ParseJSON(v.Str(), 0); err == nil {
			parts = append(parts, parsed)
		}
		return append(parts, value.StringDocument(v.Str()))
	}
	return []*value.Document{value.NullDocument()}
}

func withPart(whole *value.Document, steps []jsonfn.Step, part *value.Document) *value.Document {
	if len(steps) == 0 {
		return part
	}
	step := steps[0]
	if step.IsKey {
		if whole == nil || whole.Kind() != value.JSONObject {
			whole = value.ObjectDocument(nil)
		}
		return whole.With(step.Key, withPart(whole.Get(step.Key), steps[1:], part))
	}
	var items []*value.Document
	if whole != nil && whole.Kind() == value.JSONArray {
		items = slices.Clone(whole.Items())
	}
	index := int(max(0, min(step.Index, input.MostElements)))
	for len(items) <= index {
		items = append(items, value.NullDocument())
	}
	items[index] = withPart(items[index], steps[1:], part)
	return value.ArrayDocument(items)
}

// solveTogether meets a wish for a function that builds its result from all of its arguments, and reports whether it did.
func (p *problem) solveTogether() bool {
	if p.wish.IsNull() {
		return false
	}
	for _, parts := range p.splittings() {
		if len(parts) != len(p.args) {
			continue
		}
		for i, part := range parts {
			p.want(p.term.args[i], exactly(part))
		}
		if p.wish.metBy(p.valueOf(p.term)) {
			return true
		}
	}
	p.args = p.valuesOf(p.term.args)
	return false
}

func (p *problem) splittings() [][]value.Value {
	wanted := p.wish.Value
	switch name := p.call.name; {
	case name == "$make_array" || name == "$struct":
		return [][]value.Value{wanted.Items()}
	case name == "concat" && wanted.Kind() == value.String:
		return p.concatenated(wanted.Str())
	case name == "st_geogpoint":
		if at, found := positionOf(wanted); found {
			return [][]value.Value{{value.NewFloat64(at.X), value.NewFloat64(at.Y)}}
		}
	case (name == "date" || name == "datetime") && p.args[0].Kind() == value.Int64:
		at := wanted.Clock()
		var parts []value.Value
		for _, n := range []int{at.Year(), int(at.Month()), at.Day(), at.Hour(), at.Minute(), at.Second()} {
			parts = append(parts, value.NewInt64(int64(n)))
		}
		return [][]value.Value{parts[:min(len(p.args), len(parts))]}
	}
	return nil
}

// concatenated splits a text at the constant arguments of CONCAT. The first other argument keeps its length if it can, and any
// that follow without a constant between them are equally long.
func (p *problem) concatenated(text string) (splittings [][]value.Value) {
	for _, keepsFirst := range []bool{true, false} {
		pattern, free, rest := "(?s)^", 0, len([]rune(text))
		for i, arg := range p.term.args {
			_, isFixed := arg.fixed()
			if isFixed || keepsFirst && i == 0 {
				rest -= len([]rune(p.text(i)))
			} else {
				free++
			}
		}
		for i, arg := range p.term.args {
			_, isFixed := arg.fixed()
			_, endsAtFixed := p.term.args[min(i+1, len(p.args)-1)].fixed()
			switch {
			case isFixed:
				pattern += "(" + regexp.QuoteMeta(p.text(i)) + ")"
			case endsAtFixed || i == len(p.args)-1:
				pattern += "(.*?)"
			case keepsFirst && i == 0:
				pattern += "(" + strings.Repeat(".", len([]rune(p.text(0)))) + ")"
			default:
				pattern += "(" + strings.Repeat(".", max(rest, 0)/free) + ")"
			}
		}
		p.steps += 50
		if compiled, err := regexp.Compile(pattern + "$"); err == nil && compiled.MatchString(text) {
			splittings = append(splittings, texts(compiled.FindStringSubmatch(text)[1:]...))
		}
	}
	return splittings
}
