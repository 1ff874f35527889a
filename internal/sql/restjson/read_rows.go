package restjson

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/geo"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// RowReader reads JSON objects as rows, for a streaming insert or a load. Its input is from encoding/json, with json.Number.
type RowReader struct {
	fields []value.Field
	byName map[string]int // in lower case
	inner  []*RowReader   // for each field that is a struct, or an array of them
	rules  RowRules
}

// RowRules are the ways in which readers differ. The zero value has those of a streaming insert.
type RowRules struct {
	IgnoreUnknown bool // keys that name no field are passed over
	RawJSON       bool // a JSON field holds its member as it is, and not the JSON that a string spells
	// Scalar is optional, and takes the place of ReadScalar.
	Scalar func(text string, t *value.Type) (value.Value, error)
}

// NewRowReader returns a reader of rows that have some fields.
func NewRowReader(fields []value.Field, rules RowRules) *RowReader {
	r := &RowReader{fields: fields, byName: map[string]int{}, inner: make([]*RowReader, len(fields)), rules: rules}
	for i, field := range fields {
		r.byName[strings.ToLower(field.Name)] = i
		element := field.Type
		if element.Kind == value.Array {
			element = element.Elem
		}
		if element.Kind == value.Struct {
			r.inner[i] = NewRowReader(element.Fields, rules)
		}
	}
	return r
}

// FieldError says why a row cannot be read.
type FieldError struct {
	Path string // of the field, as in "items[2].sku"
	Err  error
}

func (e *FieldError) Error() string { return e.Path + ": " + e.Err.Error() }

// under places an error within a field or an element.
func under(step string, err error) *FieldError {
	inner, nested := errors.AsType[*FieldError](err)
	switch {
	case !nested:
		return &FieldError{step, err}
	case strings.HasPrefix(inner.Path, "["):
		return &FieldError{step + inner.Path, inner.Err}
	}
	return &FieldError{step + "." + inner.Path, inner.Err}
}

// Read returns a value for each field, and whether the object gave it. Of several errors, it returns that of the least key.
func (r *RowReader) Read(object map[string]any) (row []value.Value, given []bool, first *FieldError) {
	row, given = make([]value.Value, len(r.fields)), make([]bool, len(r.fields))
	for key, member := range object {
		var err error
		switch at, known := r.byName[strings.ToLower(key)]; {
		case known && given[at]:
			key, err = r.fields[at].Name, errors.New("Multiple definitions of field.")
		case known:
			given[at] = true
			row[at], err = r.readValue(member, r.fields[at].Type, r.inner[at])
		case !r.rules.IgnoreUnknown:
			err = fmt.Errorf("no such field: %s.", key)
		}
		if err != nil && (first == nil || key < first.Path) {
			first = under(key, err)
		}
	}
	return row, given, first
}

func (r *RowReader) readValue(given any, t *value.Type, record *RowReader) (none value.Value, err error) {
	object, isObject := given.(map[string]any)
	items, isList := given.([]any)
	switch {
	case t.Kind == value.JSON && r.rules.RawJSON:
		text, _ := json.Marshal(given) // It came from JSON.
		return value.Parse(string(text), t, nil)
	case given == nil:
		return none, nil
	case t.Kind == value.Array && isList:
		return r.readArray(items, t.Elem, record)
	case t.Kind == value.Array:
		return none, errors.New("This field is repeated, but its value is not an array.")
	case isList:
		return none, errors.New("Array specified for non-repeated field.")
	case t.Kind == value.Struct && isObject:
		fields, _, err := record.Read(object)
		if err != nil {
			return none, err
		}
		return value.NewStruct(fields), nil
	case t.Kind == value.Struct:
		return none, errors.New("This field is a record, but its value is not an object.")
	case t.Kind == value.Range && isObject:
		return r.readRange(object, t.Elem)
	case isObject:
		return none, errors.New("This field is not a record.")
	}
	v, err := r.readScalar(given, t)
	if err != nil {
		return none, fmt.Errorf("Cannot convert value to %s (bad value): %.100v", t, given)
	}
	return v, nil
}

func (r *RowReader) readArray(items []any, element *value.Type, record *RowReader) (_ value.Value, err error) {
	values := make([]value.Value, len(items))
	for i, item := range items {
		values[i], err = r.readValue(item, element, record)
		if item == nil {
			err = errors.New("Field value cannot be empty.")
		}
		if err != nil {
			return value.Value{}, under(fmt.Sprintf("[%d]", i), err)
		}
	}
	return value.NewArray(values), nil
}

func (r *RowReader) readRange(object map[string]any, element *value.Type) (value.Value, error) {
	fields := []value.Field{{Name: "start", Type: element}, {Name: "end", Type: element}}
	bounds, _, err := NewRowReader(fields, RowRules{Scalar: r.rules.Scalar}).Read(object)
	if err != nil {
		return value.Value{}, err
	}
	return value.CheckedRange(bounds[0], bounds[1])
}

// readScalar reads a string, a number or a boolean.
func (r *RowReader) readScalar(given any, t *value.Type) (value.Value, error) {
	text, isString := given.(string)
	if !isString {
		text = fmt.Sprint(given)
	}
	switch _, isNumber := given.(json.Number); {
	case t.Kind == value.Int64 && isNumber:
		return readInteger(text)
	case r.rules.Scalar != nil:
		return r.rules.Scalar(text, t)
	}
	return ReadScalar(text, t, time.UTC)
}

// ReadScalar reads a value as rows that are sent to BigQuery spell it. The zone is for a timestamp that names none.
func ReadScalar(text string, t *value.Type, zone *time.Location) (value.Value, error) {
	switch {
	case t.Kind == value.Bytes:
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
		return value.NewBytes(string(data)), err
	case t.Kind == value.Bool && (text == "1" || text == "0"):
		return value.NewBool(text == "1"), nil
	case t.Kind == value.Geography:
		parsed, err := geo.Parse(text)
		return value.NewGeography(parsed), err
	case t.Kind == value.Timestamp:
		return readTimestamp(text, zone)
	}
	return value.Parse(text, t, zone)
}

// readInteger also takes a whole number that is written with a point or an exponent.
func readInteger(text string) (value.Value, error) {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return value.NewInt64(whole), nil
	}
	number, _, err := apd.NewFromString(text)
	if err != nil {
		return value.Value{}, err
	}
	whole, err := number.Int64()
	return value.NewInt64(whole), err
}

// looseTimestamp has groups for the date, the hour and minute, the seconds, and either an offset or the name of a zone.
var looseTimestamp = lazy.Regexp(`^(\d+[-/]\d+[-/]\d+)(?:[ T](\d+:\d+)(:[\d.]+)?(?: ?([-+][\d:]+|Z)|( .+))?)?$`)

// readTimestamp takes more than CAST does: seconds since 1970, slashes in the date, no seconds, and a space before the offset.
func readTimestamp(text string, zone *time.Location) (value.Value, error) {
	if moment, err := value.Parse(text, value.TimestampType, zone); err == nil {
		return moment, nil
	}
	if parts := looseTimestamp().FindStringSubmatch(text); parts != nil {
		date, clock := strings.ReplaceAll(parts[1], "/", "-"), cmp.Or(parts[2], "0:0")+cmp.Or(parts[3], ":0")
		return value.Parse(date+" "+clock+parts[4]+parts[5], value.TimestampType, zone)
	}
	seconds, _, err := apd.NewFromString(text)
	if err != nil {
		return value.Value{}, err
	}
	approximate, err := seconds.Float64()
	if err != nil || !(approximate >= -62135596800 && approximate < 253402300800) {
		return value.Value{}, errors.New("out of range")
	}
	seconds.Exponent += 6
	micros, err := value.RoundDecimal(seconds, 0, apd.RoundHalfUp).Int64()
	return value.NewTimestamp(micros), err
}
