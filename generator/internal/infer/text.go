package infer

import (
	"cmp"
	"strings"
	"time"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/value"
)

var sampleTexts = [...]string{
	value.Null: "a", value.Bool: "true", value.Int64: "1", value.Float64: "1.5", value.Numeric: "1", value.BigNumeric: "1",
	value.String: "a", value.Bytes: "YQ==",
	value.Date: "2024-01-01", value.Time: "12:00:00", value.Datetime: "2024-01-01 12:00:00", value.Timestamp: "2024-01-01 12:00:00 UTC",
	value.Interval: "P1D", value.JSON: "{}", value.Geography: "POINT(0 0)", value.Range: "[2024-01-01, 2024-02-01)", value.Struct: "",
}

// SampleText spells a value of a scalar kind as a cell. It is the same for all columns, so that joins match.
func SampleText(kind value.Kind) string { return sampleTexts[kind] }

// longestText bounds a computed text, which a script can double with each statement.
const longestText = 1 << 20

func (t *term) setText(text string) *term {
	if len(text) <= longestText {
		t.text, t.hasText = text, true
	}
	return t
}

// textFrom gives a term the text of another, if that has one.
func (t *term) textFrom(source *term) *term {
	t.text, t.hasText = source.text, source.hasText
	return t
}

// likelyText returns the text that a value has in a draft, as far as that can be told.
func (t *term) likelyText() string {
	if t.hasText {
		return t.text
	}
	return cmp.Or(t.wanted, SampleText(t.kinds.single()))
}

// want notes a value that the SQL can take, unless it has one.
func (t *term) want(text string) { t.wanted = cmp.Or(t.wanted, text) }

// parsedAs notes a text that the SQL can parse, should the value be a string or JSON.
func (t *term) parsedAs(text string) { t.parsable = cmp.Or(t.parsable, text) }

// asked returns the first text that a term has for some purpose, or else one that its value goes on to become.
func (t *term) asked(text func(*term) string) string {
	for peer := range t.peers(func(peer *term) []*term { return peer.to }) {
		if found := text(peer); found != "" {
			return found
		}
	}
	return ""
}

// parsables hold a text for the first argument of the functions that refuse most.
var parsables = map[string]string{
	"parse_json": "{}", "parse_numeric": "1", "parse_bignumeric": "1", "from_base64": sampleTexts[value.Bytes],
	"date": sampleTexts[value.Date], "datetime": sampleTexts[value.Date], "timestamp": sampleTexts[value.Date],
	"st_geogfrom": sampleTexts[value.Geography], "st_geogfromtext": sampleTexts[value.Geography],
	"st_geogfromgeojson": `{"type":"Point","coordinates":[0,0]}`, "net.ip_from_string": "10.0.0.1",
	"int64": "1", "float64": "1", "bool": "true", "string": `"a"`,
}

// followText notes the texts that a call of a built-in function parses, and the one that it makes.
func (w *walker) followText(name string, arguments []*term, result *term) {
	last := arguments[len(arguments)-1]
	switch name {
	case "format":
		w.format(arguments[0], arguments[1:], result)
	case "replace":
		text, replacement := arguments[0].likelyText(), last.likelyText()
		if old := arguments[1].likelyText(); old != "" && strings.Count(text, old)*len(replacement) <= longestText {
			result.setText(strings.ReplaceAll(text, old, replacement))
		}
	case "parse_date", "parse_datetime", "parse_time", "parse_timestamp":
		arguments[1].parsedAs(sampleElements.Replace(arguments[0].text))
	default:
		arguments[0].parsedAs(parsables[name])
	}
	if len(arguments) > 1 && last.kinds == only(value.String) && (result.kinds&^instants == 0 || name == "format_timestamp") {
		last.parsedAs("UTC")
	}
}

// sampleElements spells the sample of a timestamp by the usual elements of a format.
var sampleElements = strings.NewReplacer(
	"%Y", "2024", "%E4Y", "2024", "%G", "2024", "%y", "24", "%Q", "1", "%m", "01", "%b", "Jan", "%h", "Jan", "%B", "January",
	"%U", "00", "%V", "01", "%W", "01", "%d", "01", "%e", "1", "%j", "001", "%a", "Mon", "%A", "Monday", "%u", "1", "%w", "1",
	"%H", "12", "%k", "12", "%I", "12", "%l", "12", "%p", "PM", "%M", "00", "%S", "00", "%E*S", "00", "%E3S", "00.000", "%E6S", "00.000000",
	"%F", "2024-01-01", "%D", "01/01/24", "%x", "01/01/24", "%T", "12:00:00", "%X", "12:00:00", "%R", "12:00", "%s", "1704110400",
	"%z", "+0000", "%Ez", "+00:00", "%Z", "UTC", "%%", "%",
)

var specifier = lazy.Regexp(`%[-+ #0']*[\d*.]*[a-zA-Z%]`)

// format holds the arguments of FORMAT to what their specifiers take.
func (w *walker) format(pattern *term, arguments []*term, result *term) {
	next := func(allowed kinds) *term {
		if len(arguments) == 0 {
			return w.unknown()
		}
		taken := arguments[0]
		arguments = arguments[1:]
		w.restrict(taken, allowed)
		return taken
	}
	result.setText(specifier().ReplaceAllStringFunc(pattern.likelyText(), func(found string) string {
		for range strings.Count(found, "*") {
			next(only(value.Int64))
		}
		switch found[len(found)-1] {
		case '%':
			return "%"
		case 'd', 'i', 'o', 'x', 'X':
			return next(only(value.Int64)).likelyText()
		case 'f', 'F', 'e', 'E', 'g', 'G':
			return next(numbers &^ only(value.Int64)).likelyText()
		case 's':
			return next(only(value.String)).likelyText()
		case 'p', 'P':
			return next(only(value.JSON)).likelyText()
		case 'T':
			return sqlText(next(anyKind))
		}
		return next(anyKind).likelyText()
	}))
}

// sqlText spells the likely value of a term as SQL.
func sqlText(t *term) string {
	if kind := t.kinds.single(); scalarTypes[kind] != nil {
		if v, err := value.Parse(t.likelyText(), scalarTypes[kind], time.UTC); err == nil {
			return value.Literal(v, scalarTypes[kind])
		}
	}
	return "NULL"
}
