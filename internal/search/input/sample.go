package input

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// Samples is how many different samples a field has.
const Samples = 16

// Sample returns the nth ordinary value of a field: a struct of samples, or an empty array.
func (f *Field) Sample(n int) value.Value { return f.Fresh(func() int { return n }) }

// Fresh is Sample with a number for each leaf.
func (f *Field) Fresh(number func() int) value.Value {
	switch {
	case f.Type.Kind == value.Array:
		return value.NewArray(nil)
	case f.Type.Kind == value.Struct:
		items := make([]value.Value, len(f.Children))
		for i, child := range f.Children {
			items[i] = child.Fresh(number)
		}
		return value.NewStruct(items)
	case !f.IsLeaf():
		return value.Value{}
	case f.Unread:
		return f.leafSample(0)
	}
	return f.leafSample(number() % Samples)
}

func (f *Field) leafSample(n int) value.Value {
	if len(f.allowed) > 0 {
		return f.allowed[n%len(f.allowed)]
	}
	if f.samples[n].IsNull() {
		f.samples[n] = Sample(f.Type, f.Name, n)
		if !f.Fits(f.samples[n]) {
			f.samples[n] = f.shortSample(n)
		}
	}
	return f.samples[n]
}

func (f *Field) shortSample(n int) value.Value {
	for _, text := range []string{string(rune('a' + n)), strconv.Itoa(n % 10), "0"} {
		if v, err := value.Parse(text, f.Type, nil); err == nil && f.Fits(v) {
			return v
		}
	}
	return f.samples[n]
}

// Learn replaces a sample with one that suits the SQL better.
func (f *Field) Learn(n int, sample value.Value) {
	if !sample.IsNull() && f.Fits(sample) {
		f.samples[n] = sample
	}
}

// Start returns the input that has no rows.
func (s *Shape) Start() value.Value { return s.Root.Sample(0) }

var word = lazy.Regexp(`\p{Lu}?\p{Ll}+|\p{Lu}+`)

// Words splits a name, and gives the words in lower case.
func Words(name string) []string {
	words := word().FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

var (
	keyWords   = []string{"id", "key", "number", "no", "num", "index", "idx", "seq", "code", "level", "version", "rank", "position"}
	smallWords = []string{"month", "day", "hour", "week", "quarter", "pos", "offset", "loc", "length", "len", "digits", "n"}
	vagueWords = append([]string{"name", "value", "text", "str", "string", "pseudo", "full", "ids", "names", "values"}, keyWords...)
)

// IsKeyLike reports whether a field's name suggests that rows are matched by it.
func (f *Field) IsKeyLike() bool {
	words := Words(f.Name)
	return len(words) > 0 && slices.Contains(keyWords, words[len(words)-1])
}

// Sample returns the nth ordinary value of a scalar type, for something with a name. It is NULL for any other type.
func Sample(t *value.Type, name string, n int) value.Value {
	words := Words(name)
	endsIn := func(any ...string) bool { return len(words) > 0 && slices.Contains(any, words[len(words)-1]) }
	day := time.Date(2024, 1, 1+n, 12, 0, 0, 0, time.UTC)
	var text string
	switch kind := t.Kind; {
	case kind == value.Bool:
		return value.NewBool(n%2 == 0)
	case kind == value.Time:
		return value.FromClock(kind, day.Add(time.Duration(n)*30*time.Minute))
	case kind.IsTemporal():
		return value.FromClock(kind, day)
	case kind == value.String && name == catalog.TableSuffix:
		text = day.Format("20060102")
	case kind == value.String && endsIn("date", "day"):
		text = day.Format(time.DateOnly)
	case kind == value.String && endsIn("url", "uri", "link") && n > 0:
		text = fmt.Sprintf("https://site%d.example/page?id=%[1]d", n+1)
	case kind == value.String && endsIn("url", "uri", "page", "link", "origin", "referrer"):
		text = fmt.Sprintf("https://site%d.example/", n+1)
	case kind == value.String && endsIn("delimiter", "delim", "separator", "sep"):
		text = string(",;|:/-_=&+#~@!. "[n%Samples])
	case kind == value.String && endsIn("email"):
		text = fmt.Sprintf("user%d@example.com", n+1)
	case (kind == value.String || kind.IsNumber()) && endsIn("year"):
		text = strconv.Itoa(2024 - n)
	case kind == value.String || kind == value.Bytes:
		text = stem(words) + strconv.Itoa(n+1)
	case kind.IsNumber() && (endsIn(keyWords...) || endsIn(smallWords...)):
		text = strconv.Itoa(n + 1)
	case kind.IsNumber() && endsIn("lat", "latitude", "lon", "lng", "longitude"):
		text = strconv.Itoa(10 + n)
	case kind.IsNumber():
		text = strconv.Itoa(10 * (n + 1))
	case kind == value.Geography && endsIn("geom", "geometry", "boundary", "polygon", "area", "shape"):
		text = fmt.Sprintf("POLYGON((%d 0, %d 0, %[2]d 1, %[1]d 1, %[1]d 0))", 2*n, 2*n+1)
	case kind == value.Geography:
		text = fmt.Sprintf("POINT(%d 0)", n)
	case kind == value.JSON:
		text = "{}"
	case kind == value.Interval:
		text = fmt.Sprintf("P%dD", n+1)
	case kind == value.Range:
		return value.NewRange(Sample(t.Elem, name, n), Sample(t.Elem, name, n+2))
	}
	v, _ := value.Parse(text, t, nil) // NULL for what has no text
	return v
}

// stem returns the word that says most about a name.
func stem(words []string) string {
	for _, each := range slices.Backward(words) {
		if !slices.Contains(vagueWords, each) {
			return each
		}
	}
	if len(words) > 0 {
		return words[len(words)-1]
	}
	return "text"
}

// Shifted returns an input in which each value of a table that is a sample is a later one, so that its keys differ from another input's.
func (s *Shape) Shifted(v value.Value, by int) value.Value {
	for _, leaf := range s.Places(v, func(f *Field) bool { return by > 0 && f.IsLeaf() && f.Table != nil && f.Type.Kind != value.Bool }) {
		for n := range Samples - by {
			if (leaf.Type.Kind == value.String || leaf.IsKeyLike()) && Same(leaf.Value, leaf.Sample(n)) {
				v = s.replaced(v, leaf, leaf.Sample(n+by))
				break
			}
		}
	}
	return v
}

// replaced returns an input with another value in a place, and in those of other tables that held the same text.
func (s *Shape) replaced(v value.Value, at Place, with value.Value) value.Value {
	if !Same(Get(v, at.Path), at.Value) {
		return v
	}
	for _, other := range s.Places(v, func(f *Field) bool { return f.IsLeaf() && f.Table != at.Table && f.Type.Kind == value.String }) {
		if Same(other.Value, at.Value) && other.Name != at.Name {
			v = Set(v, other.Path, with)
		}
	}
	return Set(v, at.Path, with)
}
