package cell

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/datafile"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// Read returns the value of type t that a node spells. The type is neither an array nor a struct, and the node is not !sql.
func Read(node *datafile.Node, t *value.Type) (value.Value, error) {
	switch {
	case t.Kind == value.JSON && node.Kind != datafile.Scalar:
		document, err := jsonDocument(node)
		if err != nil {
			return value.Value{}, err
		}
		return value.NewJSON(document), nil
	case t.Kind == value.Range && node.Kind == datafile.Mapping:
		return readRange(node, t)
	case node.Kind != datafile.Scalar:
		return value.Value{}, fmt.Errorf("want %s, but got %s", t, Describe(node))
	case t.Kind == value.String:
		return value.NewString(node.Text), nil
	}
	v, err := readText(strings.TrimSpace(node.Text), t)
	if err != nil {
		return value.Value{}, fmt.Errorf("%s is not a valid %s: %w", Describe(node), t, err)
	}
	return v, nil
}

func readText(text string, t *value.Type) (value.Value, error) {
	switch t.Kind {
	case value.Bool:
		return readBool(text)
	case value.Int64, value.Float64, value.Numeric, value.BigNumeric:
		return readNumber(text, t.Kind)
	case value.Bytes:
		data, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return value.Value{}, errors.New("write it in base64")
		}
		return value.NewBytes(string(data)), nil
	case value.Date, value.Time, value.Datetime, value.Timestamp:
		return readTemporal(text, t)
	}
	return value.Parse(text, t, time.UTC)
}

func readBool(text string) (value.Value, error) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "on", "1":
		return value.NewBool(true), nil
	case "false", "f", "no", "n", "off", "0":
		return value.NewBool(false), nil
	}
	return value.Value{}, errors.New("write true or false")
}

var specialFloats = map[string]float64{
	"nan": math.NaN(), ".nan": math.NaN(),
	"inf": math.Inf(1), "+inf": math.Inf(1), ".inf": math.Inf(1), "+.inf": math.Inf(1), "infinity": math.Inf(1), "+infinity": math.Inf(1),
	"-inf": math.Inf(-1), "-.inf": math.Inf(-1), "-infinity": math.Inf(-1),
}

var hexInteger = lazy.Regexp(`^[-+]?0[xX][0-9a-fA-F]+$`)

var errOutOfRange = errors.New("it is out of range")

// readNumber refuses a number that the kind would have to round, except to the nearest FLOAT64.
func readNumber(text string, kind value.Kind) (value.Value, error) {
	if kind == value.Int64 {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return value.NewInt64(n), nil
		}
		if pointOrGroups().MatchString(text) {
			return value.Value{}, errors.New("the point is ambiguous; write it without one")
		}
		if hexInteger().MatchString(text) {
			return value.Parse(text, value.Int64Type, time.UTC)
		}
	}
	if special, ok := specialFloats[strings.ToLower(text)]; ok && kind == value.Float64 {
		return value.NewFloat64(special), nil
	}
	plain, err := plainNumber(text)
	if err != nil {
		return value.Value{}, err
	}
	if kind == value.Float64 {
		f, err := strconv.ParseFloat(plain, 64)
		if digits, _, _ := strings.Cut(strings.ToLower(plain), "e"); err != nil || f == 0 && strings.ContainsAny(digits, "123456789") {
			return value.Value{}, errOutOfRange
		}
		return value.NewFloat64(f), nil
	}
	exact, _, err := apd.NewFromString(plain)
	if err != nil {
		return value.Value{}, errOutOfRange
	}
	if kind == value.Int64 {
		n, err := exact.Int64()
		if err != nil {
			return value.Value{}, errors.New("it is not a whole number within 64 bits")
		}
		return value.NewInt64(n), nil
	}
	v, err := value.NewDecimal(kind, new(apd.Decimal).Set(exact))
	if err != nil {
		return value.Value{}, errOutOfRange
	}
	if v.Decimal().Cmp(exact) != 0 {
		return value.Value{}, errors.New("it has too many decimal places")
	}
	return v, nil
}

func readRange(node *datafile.Node, t *value.Type) (value.Value, error) {
	bounds := map[string]value.Value{"start": {}, "end": {}}
	for _, field := range node.Fields {
		if _, ok := bounds[field.Name]; !ok {
			return value.Value{}, fmt.Errorf("a range has start and end, but no %q", field.Name)
		}
		if field.Value.Kind != datafile.Null {
			bound, err := Read(field.Value, t.Elem)
			if err != nil {
				return value.Value{}, err
			}
			bounds[field.Name] = bound
		}
	}
	return value.CheckedRange(bounds["start"], bounds["end"])
}

// jsonDocument reads YAML as JSON. An unquoted scalar is a number or boolean if JSON would say so.
func jsonDocument(node *datafile.Node) (*value.Document, error) {
	switch node.Kind {
	case datafile.Null:
		return value.NullDocument(), nil
	case datafile.Expression:
		return nil, errors.New("!sql cannot stand inside a JSON value; use it for the whole value")
	case datafile.Scalar:
		if !node.Quoted && isBool(node.Text) {
			return value.BoolDocument(strings.EqualFold(node.Text, "true")), nil
		}
		if length, problem := value.ScanJSONNumber(node.Text); node.Quoted || problem != "" || length != len(node.Text) {
			return value.StringDocument(node.Text), nil
		}
		number, err := value.Parse(node.Text, value.JSONType, time.UTC)
		return number.JSON(), err
	case datafile.List:
		items := make([]*value.Document, len(node.Items))
		for i, item := range node.Items {
			var err error
			if items[i], err = jsonDocument(item); err != nil {
				return nil, err
			}
		}
		return value.ArrayDocument(items), nil
	}
	members := make([]value.Member, len(node.Fields))
	for i, field := range node.Fields {
		document, err := jsonDocument(field.Value)
		if err != nil {
			return nil, err
		}
		members[i] = value.Member{Key: field.Name, Value: document}
	}
	return value.ObjectDocument(members), nil
}
