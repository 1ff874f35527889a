package dialect

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/bqproof/bqproof/internal/sql/value"
)

// Most of a test's text is rows of plain literals, on which the analyzer spends 50 times what reading them takes.
// So the analyzer sees FROM UNNEST(ARRAY<T>[]), and the elements are read here once it has given T.
// The reader knows only forms whose meaning is certain. On any other the text is analyzed as it stands.

// liftRows blanks the elements of each such array in the text, and keeps their tokens by the offset of ARRAY.
func (a *analysis) liftRows() string {
	a.lifted = map[int][]token{}
	if !a.rows || a.keepsText || a.holes != nil { // A shape has no rows left, unless they could not be read.
		return a.text
	}
	text := []byte(a.text)
	for array, elements := range rowArrays(slices.Collect(tokens(a.text))) {
		if len(elements) > len("[]") {
			a.lifted[array] = elements
			for at := elements[0].end(); at < elements[len(elements)-1].start; at++ {
				text[at] = ' '
			}
		}
	}
	return string(text)
}

// rowArrays yields the offset of ARRAY, and the tokens from [ to ], of each FROM UNNEST(ARRAY<T>[...]) that may hold only literals.
func rowArrays(all []token) iter.Seq2[int, []token] {
	return func(yield func(int, []token) bool) {
		for i := 0; i+5 < len(all); i++ {
			if !all[i+1].is("UNNEST") || !all[i].is("FROM") && !all[i].is("JOIN") || all[i+2].text != "(" || !all[i+3].is("ARRAY") {
				continue
			}
			open := i + 4 + typeLength(all[i+4:])
			end := open + literalsLength(all[open:])
			if open > i+4 && end > open && end < len(all) && all[end].text == ")" {
				if !yield(all[i+3].start, all[open:end]) {
					return
				}
				i = end
			}
		}
	}
}

// typeLength counts the tokens from an opening < to its >, and is 0 if there is none.
func typeLength(list []token) int {
	depth := 0
	for i, t := range list {
		switch t.text {
		case "<":
			depth++
		case ">":
			depth--
		case "(": // type parameters
			return 0
		}
		if depth <= 0 {
			return min(i, 1) * (i + 1)
		}
	}
	return 0
}

// literalsLength counts the tokens from an opening [ to its ], and is 0 if any of them is not the kind that rowReader knows.
func literalsLength(list []token) int {
	depth := 0
	for i := 0; i < len(list); i++ {
		switch t, c := list[i], list[i].text[0]; {
		case c == '[':
			depth++
		case depth == 0:
			return 0
		case c == ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		case c == '<' && typeLength(list[i:]) > 0:
			i += typeLength(list[i:]) - 1
		case strings.IndexByte(`0123456789'"(),.-+`, c) < 0 && !slices.ContainsFunc(literalWords[:], t.is):
			return 0
		}
	}
	return 0
}

var literalWords = [...]string{
	"NULL", "DATE", "TIMESTAMP", "NUMERIC", "TRUE", "FALSE", "STRUCT", "ARRAY", "CAST", "AS",
	"STRING", "INT64", "BOOL", "FLOAT64", "DATETIME", "TIME", "BIGNUMERIC",
}

// rowReader reads literals of known types. Once it has failed, what it returns means nothing.
type rowReader struct {
	rest   []token
	zone   *time.Location
	failed bool
	bare   bool // the outermost array does not spell its type
}

func newRowReader(list []token, zone *time.Location) *rowReader {
	return &rowReader{rest: list, zone: cmp.Or(zone, time.UTC)}
}

// isDone reports whether it has read all its tokens.
func (r *rowReader) isDone() bool { return !r.failed && len(r.rest) == 0 }

// readRows reads [elements] as an array of type t.
func readRows(list []token, t *value.Type, zone *time.Location) (value.Value, bool) {
	r := newRowReader(list, zone)
	array := r.elements(t.Elem)
	return array, r.isDone()
}

// readConstant reads an expression that is only literals of a type, if that is made of strings, integers and booleans.
func readConstant(text string, t *value.Type) (value.Value, bool) {
	if t == nil || !isSimple(t) {
		return value.Value{}, false
	}
	r := &rowReader{bare: true}
	for next := range tokens(text) {
		if strings.IndexByte(`0123456789'"()[],-`, next.text[0]) < 0 && !next.is("TRUE") && !next.is("FALSE") {
			return value.Value{}, false
		}
		r.rest = append(r.rest, next)
	}
	v := r.literal(t)
	return v, r.isDone()
}

func isSimple(t *value.Type) bool {
	if isComposite(t) {
		return !slices.ContainsFunc(childTypes(t), func(child *value.Type) bool { return !isSimple(child) })
	}
	return t.Kind == value.String || t.Kind == value.Int64 || t.Kind == value.Bool
}

func (r *rowReader) take() token {
	r.require(len(r.rest) > 0)
	if r.failed {
		return token{text: ";"}
	}
	t := r.rest[0]
	r.rest = r.rest[1:]
	return t
}

func (r *rowReader) require(condition bool) { r.failed = r.failed || !condition }

func (r *rowReader) accept(text string) bool {
	if r.failed || len(r.rest) == 0 || !r.rest[0].is(text) {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

// spelling takes the tokens of a type's name, but for the first skip of them.
func (r *rowReader) spelling(t *value.Type, skip int) {
	for expected := range tokens(t.String()) {
		skip--
		if skip < 0 {
			r.require(r.accept(expected.text))
		}
	}
}

func (r *rowReader) elements(t *value.Type) value.Value {
	var elements []value.Value
	r.require(r.accept("["))
	for !r.failed && !r.accept("]") {
		r.require(elements == nil || r.accept(","))
		elements = append(elements, r.literal(t))
	}
	return value.NewArray(elements)
}

func (r *rowReader) literal(t *value.Type) value.Value {
	bare := r.bare
	r.bare = false
	switch {
	case r.failed || r.accept("NULL"):
		return value.Value{}
	case r.accept("CAST"):
		r.require(r.accept("("))
		v := r.operand(t)
		r.require(r.accept("AS"))
		r.spelling(t, 0)
		r.require(r.accept(")"))
		return v
	}
	switch t.Kind {
	case value.Array:
		if !bare {
			r.spelling(t, 0)
		}
		return r.elements(t.Elem)
	case value.Struct:
		return r.fields(t)
	case value.Bool:
		truth := r.accept("TRUE")
		r.require(truth || r.accept("FALSE"))
		return value.NewBool(truth)
	case value.Int64, value.Float64:
		return r.number(t)
	case value.String:
		return value.NewString(r.text())
	}
	r.require(r.accept(t.Kind.String()))
	text := r.text()
	if isDecimal(t) { // A cast rounds, but a literal may not.
		_, fraction, _ := strings.Cut(text, ".")
		r.require(len(fraction) <= int(t.Kind.Scale()) && !strings.ContainsAny(text, "eE"))
	}
	if r.failed {
		return value.Value{}
	}
	v, err := value.Parse(text, t, r.zone)
	r.require(err == nil)
	return v
}

// operand reads what is cast to a type. A FLOAT64 may come from a string, which is the only way to spell some.
func (r *rowReader) operand(t *value.Type) value.Value {
	if t.Kind != value.Float64 || len(r.rest) == 0 || !strings.ContainsAny(r.rest[0].text[:1], `'"`) {
		return r.literal(t)
	}
	text := r.text()
	r.require(strings.Trim(text, "0123456789.e+-") == "" || slices.Contains([]string{"inf", "-inf", "nan"}, strings.ToLower(text)))
	return r.float(text)
}

func (r *rowReader) float(text string) value.Value {
	number, err := strconv.ParseFloat(text, 64)
	r.require(err == nil && (number != 0 || text[0] != '-')) // the analyzer drops the sign of a zero
	return value.NewFloat64(number)
}

func (r *rowReader) fields(t *value.Type) value.Value {
	if !r.accept("STRUCT") {
		r.require(len(t.Fields) > 1)
	} else if len(r.rest) > 0 && r.rest[0].text == "<" {
		r.spelling(t, 1)
	}
	r.require(r.accept("("))
	fields := make([]value.Value, len(t.Fields))
	for i, field := range t.Fields {
		r.require(i == 0 || r.accept(","))
		fields[i] = r.literal(field.Type)
	}
	r.require(r.accept(")"))
	return value.NewStruct(fields)
}

// number joins the tokens of one number, which have no space between them.
func (r *rowReader) number(t *value.Type) value.Value {
	first := r.take()
	text := first.text
	for len(r.rest) > 0 && r.rest[0].start == first.start+len(text) && !strings.Contains(",)]", r.rest[0].text) && !r.failed {
		text += r.take().text
	}
	r.require(strings.Trim(text, "0123456789.e+-") == "" && text[0] != '+')
	whole, err := strconv.ParseInt(text, 10, 64)
	switch {
	case t.Kind == value.Int64 || !strings.ContainsAny(text, ".e"):
		r.require(err == nil)
		if t.Kind == value.Int64 {
			return value.NewInt64(whole)
		}
		return value.NewFloat64(float64(whole))
	default:
		return r.float(text)
	}
}

func (r *rowReader) text() string {
	quoted := r.take().text
	quote, forbidden := quoted[:1], "\r\n"
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(quoted, triple) {
		quote, forbidden = triple, "\r"
	}
	r.require((quote[0] == '\'' || quote[0] == '"') && len(quoted) >= 2*len(quote) && quotedEnd(quoted+" ", 0) == len(quoted) &&
		!strings.ContainsAny(quoted, forbidden) && utf8.ValidString(quoted))
	if r.failed {
		return ""
	}
	text, err := unescape(quoted[len(quote) : len(quoted)-len(quote)])
	r.require(err == nil)
	return text
}
