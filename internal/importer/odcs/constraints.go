package odcs

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/importer/common"
	"github.com/bqproof/bqproof/internal/sql/value"
)

func (t *table) addPrimaryKey() {
	key := slices.DeleteFunc(slices.Collect(t.object.all()), func(e *element) bool {
		return e.isObject() || len(e.arrays) > 0 || !flagAt(e.node, "primaryKey")
	})
	position := func(e *element) int {
		n, _ := strconv.Atoi(textAt(e.node, "primaryKeyPosition")) // It only orders the name.
		return n
	}
	slices.SortStableFunc(key, func(a, b *element) int { return position(a) - position(b) })
	if len(key) > 0 {
		t.addRule(t.promise(key[0].node, "primaryKey", pathsOf(key)), scope{}, &suite.Unique{Columns: columnsOf(key)})
	}
}

func columnsOf(elements []*element) (columns []suite.Text) {
	for _, e := range elements {
		columns = append(columns, e.column())
	}
	return columns
}

func pathsOf(elements []*element) string {
	var paths []string
	for _, e := range elements {
		paths = append(paths, e.path)
	}
	return strings.Join(paths, ", ")
}

// addConstraints adds what a property says of its own values.
func (t *table) addConstraints(e *element) {
	if e.isObject() {
		return
	}
	if flagAt(e.node, "required") {
		t.addRequired(t.promise(e.node.Get("required"), "required", e.path), e)
	}
	if flagAt(e.node, "unique") {
		t.addUnique(t.promise(e.node.Get("unique"), "unique", e.path), e)
	}
	for _, option := range common.Fields(e.node.Get("logicalTypeOptions")) {
		if option.Value.Kind == suite.Null {
			continue
		}
		p := t.promise(option.Value, option.Name, e.path)
		condition, err := e.condition(option.Name, option.Value)
		t.giveUp(p, err)
		if err == nil && condition != "" {
			t.addCondition(p, e, condition)
		}
	}
}

// addRequired wants a nested property only where its parent is.
func (t *table) addRequired(p promise, e *element) {
	if e.parent.isObject() && !e.isItem() {
		t.addRule(p, scope{}, &suite.NotNull{Column: e.column()})
		return
	}
	t.addCondition(p, e, e.parent.sql+" IS NULL OR "+isPresent(e.sql))
}

// isPresent is FALSE for JSON's null too.
func isPresent(sql string) string { return "TO_JSON_STRING(" + sql + ") != 'null'" }

// addUnique lets NULL repeat, as SQL's UNIQUE does.
func (t *table) addUnique(p promise, e *element) {
	var within scope
	if len(e.arrays) == 0 {
		within.where = e.sql + " IS NOT NULL"
	}
	t.addRule(p, within, &suite.Unique{Columns: []suite.Text{e.column()}})
}

var (
	boundSigns = map[string]string{"minimum": ">=", "maximum": "<=", "exclusiveMinimum": ">", "exclusiveMaximum": "<"}
	// sizeTests take the value and a count.
	sizeTests = map[string]string{
		"minLength": "LENGTH(%s) >= %s", "maxLength": "LENGTH(%s) <= %s",
		"minItems": "ARRAY_LENGTH(%s) >= %s", "maxItems": "ARRAY_LENGTH(%s) <= %s",
		"minProperties": "ARRAY_LENGTH(JSON_KEYS(%s, 1)) >= %s", "maxProperties": "ARRAY_LENGTH(JSON_KEYS(%s, 1)) <= %s",
		"multipleOf": "MOD(CAST(CAST(%s AS STRING) AS BIGNUMERIC), BIGNUMERIC '%s') = 0",
	}
	numberForm = lazy.Regexp(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$`)
	zoneEnding = lazy.Regexp(`:\d\d(\.\d+)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)$`)
)

// condition spells one of logicalTypeOptions. It is empty for an option that only describes.
func (e *element) condition(option string, given *suite.Node) (string, error) {
	options := e.node.Get("logicalTypeOptions")
	switch {
	case option == "format" || option == "timezone" || option == "defaultTimezone":
		return "", nil
	case e.isInJSON():
		return "", errors.New("it is inside a JSON column")
	case strings.HasSuffix(option, "Properties") && !e.isJSON():
		return "", errors.New("properties are counted only in a JSON column")
	case sizeTests[option] != "":
		number, err := numberOf(given)
		return fmt.Sprintf(sizeTests[option], e.sql, number), err
	case option == "exclusiveMinimum" || option == "exclusiveMaximum":
		if isFlag(given, false) { // Before v3.1 it was a flag on the plain bound.
			return "", nil
		} else if isFlag(given, true) {
			given = options.Get("m" + strings.TrimPrefix(option, "exclusiveM"))
		}
		fallthrough
	case boundSigns[option] != "":
		bound, err := e.bound(given, textAt(options, "defaultTimezone"))
		return e.sql + " " + boundSigns[option] + " " + bound, err
	case option == "pattern":
		return e.matches(given)
	case option == "uniqueItems" && isFlag(given, false):
		return "", nil
	case option == "uniqueItems" && isFlag(given, true):
		return fmt.Sprintf("ARRAY_LENGTH(%s) = (SELECT COUNT(DISTINCT TO_JSON_STRING(_each)) FROM UNNEST(%[1]s) AS _each)", e.sql), nil
	case option == "required" && given.Kind == suite.List:
		return e.hasAll(given.Items), nil
	}
	return "", fmt.Errorf("%s is not an option of the standard, or not in this form", option)
}

func (e *element) hasAll(names []*suite.Node) string {
	all := []string{"TRUE"}
	for _, name := range names {
		sql := e.sql + "." + value.QuoteName(name.Text)
		if child := named(e.children, name.Text); child != nil {
			sql = child.sql
		}
		all = append(all, isPresent(sql))
	}
	return e.sql + " IS NULL OR " + strings.Join(all[min(1, len(names)):], " AND ")
}

func numberOf(node *suite.Node) (string, error) {
	if text := common.Text(node); numberForm().MatchString(text) {
		return text, nil
	}
	return "", fmt.Errorf("%q is not a number", common.Text(node))
}

// bound spells a number, or a time as text that takes the column's type.
func (e *element) bound(given *suite.Node, zone string) (string, error) {
	text := common.Text(given)
	if !e.isTime() || text == "" {
		return numberOf(given)
	}
	isCivil := strings.EqualFold(textAt(e.node, "physicalType"), "datetime")
	if zone != "" && e.logicalType() == "timestamp" && !isCivil && !zoneEnding().MatchString(text) {
		return fmt.Sprintf("TIMESTAMP(%s, %s)", value.QuoteString(text), value.QuoteString(zone)), nil
	}
	return value.QuoteString(text), nil
}

func (e *element) isTime() bool {
	return slices.Contains([]string{"date", "timestamp", "time"}, e.logicalType())
}

// matches looks anywhere in the value, as JSON Schema does.
func (e *element) matches(pattern *suite.Node) (string, error) {
	if _, err := regexp.Compile(pattern.Text); err != nil || pattern.Kind != suite.Scalar {
		return "", fmt.Errorf("BigQuery's regular expressions do not take the pattern %s", pattern.YAML())
	}
	return fmt.Sprintf("REGEXP_CONTAINS(COLLATE(CAST(%s AS STRING), ''), %s)", e.sql, value.QuoteString(pattern.Text)), nil
}
