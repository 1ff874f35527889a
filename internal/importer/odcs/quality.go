package odcs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// addQuality adds one entry of an element's quality.
func (t *table) addQuality(e *element, quality *suite.Node) {
	kind, metric := textAt(quality, "type"), cmp.Or(textAt(quality, "metric"), textAt(quality, "rule"))
	if kind == "" && metric == "" && quality.Get("query") != nil {
		kind = "sql"
	}
	p := t.promise(quality, cmp.Or(metric, kind, "quality"), e.path)
	if name := cmp.Or(textAt(quality, "name"), textAt(quality, "id")); name != "" {
		p.Name = t.name() + ": " + name
	}
	p.Description, p.Tags = strings.TrimSpace(textAt(quality, "description")), withTags(p.Tags, quality)
	p.Warn = slices.Contains([]string{"warning", "warn", "info"}, strings.ToLower(textAt(quality, "severity")))
	switch kind {
	case "", "library":
		t.giveUp(p, t.addMetric(p, e, metric, quality))
	case "sql":
		t.giveUp(p, t.addSQL(p, e, quality))
	case "text":
		p.Skip = "it is text for people"
		t.giveUp(p, errors.New(p.Skip))
	default:
		t.giveUp(p, fmt.Errorf("it is a %s rule, for %s", kind, cmp.Or(textAt(quality, "engine"), "another engine")))
	}
}

func (t *table) addSQL(p promise, e *element, quality *suite.Node) error {
	query := strings.TrimRight(textAt(quality, "query"), "; \t\n")
	if query == "" {
		return errors.New("it has no query")
	}
	wanted, err := comparisonsOf(quality)
	if err != nil {
		return err
	}
	t.addQuery(p, wanted.query(t.fill(query, e)))
	return nil
}

// fill replaces the standard's placeholders, and the others that contracts are known to use. Between backticks, a name gets no more.
func (t *table) fill(query string, e *element) string {
	var bare, quoted []string
	add := func(path, sql string, placeholders ...string) {
		inner := strings.TrimSuffix(strings.TrimPrefix(value.QuotePath(path), "`"), "`")
		for _, name := range placeholders {
			bare, quoted = append(bare, "${"+name+"}", sql, "{"+name+"}", sql), append(quoted, "${"+name+"}", inner, "{"+name+"}", inner)
		}
	}
	add(t.name(), t.sql(), "object", "table", "model")
	if !e.isObject() && len(e.arrays) == 0 {
		add(e.path, strings.TrimPrefix(e.sql, t.object.sql+"."), "property", "column", "field")
	}
	if home := catalog.SplitDatasetName(t.dataset); home.Project != "" {
		add(home.Project, value.QuotePath(home.Project), "project")
		add(home.Dataset, value.QuotePath(home.Dataset), "dataset")
	}
	parts, replacers := strings.Split(query, "`"), []*strings.Replacer{strings.NewReplacer(bare...), strings.NewReplacer(quoted...)}
	for i, part := range parts {
		parts[i] = replacers[i%2].Replace(part)
	}
	return strings.Join(parts, "`")
}

// A measure is what one of the standard's metrics counts.
type measure struct {
	// count is an aggregate. isGood, unless it is empty, is the condition on a value that is not counted.
	count, isGood string
	// key, unless it is nil, is what must not repeat.
	key []*element
}

func counting(isGood string) measure {
	return measure{count: "COUNTIF(NOT (" + isGood + "))", isGood: isGood}
}

func (t *table) addMetric(p promise, e *element, metric string, quality *suite.Node) error {
	m, err := e.measure(metric, quality)
	if err != nil {
		return err
	}
	wanted, err := comparisonsOf(quality)
	if metric == "validValues" && errors.Is(err, errNoOperator) {
		wanted, err = comparisons{{"=", "0"}}, nil
	}
	unit := strings.ToLower(textAt(quality, "unit"))
	isShare := unit == "percent" || unit == "%"
	switch bounds, areBounds := wanted.bounds(!isShare); {
	case err != nil:
		return err
	case !isShare && unit != "" && unit != "rows" || isShare && metric == "rowCount":
		return fmt.Errorf("%s is not counted in %s", metric, unit)
	case wanted.isNone() && m.isGood != "":
		t.addCondition(p, e, m.isGood)
	case wanted.isNone() && m.key != nil && e.isObject():
		t.addRule(p, scope{}, &suite.Unique{Columns: columnsOf(m.key)})
	case wanted.isNone() && m.key != nil:
		t.addUnique(p, e)
	default:
		if isShare {
			m.count = "IF(COUNT(*) = 0, 0, 100 * (" + m.count + ") / COUNT(*))"
		}
		switch rows := strings.Join(append([]string{t.sql() + " AS _row"}, e.arrays...), ", "); {
		case !areBounds || len(e.arrays) > 0 || metric != "rowCount" && !admitsZero(bounds): // a rule would pass without rows
			t.addQuery(p, wanted.query("SELECT "+m.count+" FROM "+rows))
		case metric == "rowCount":
			t.addRule(p, scope{}, &suite.RowCount{Bounds: bounds})
		default:
			t.addRule(p, scope{}, &suite.Metric{Value: &suite.SQL{Text: m.count, Pos: p.Pos}, Bounds: bounds})
		}
	}
	return nil
}

// measure also knows the rules of v3.0: duplicateCount and validValues.
func (e *element) measure(metric string, quality *suite.Node) (measure, error) {
	arguments := quality.Get("arguments")
	switch {
	case metric == "rowCount":
		return measure{count: "COUNT(*)"}, nil
	case metric == "duplicateValues" || metric == "duplicateCount":
		return e.duplicates(itemsAt(arguments, "properties"))
	case !slices.Contains([]string{"nullValues", "missingValues", "invalidValues", "validValues"}, metric):
		return measure{}, fmt.Errorf("%q is not a metric of the standard", metric)
	case e.isObject():
		return measure{}, fmt.Errorf("%s belongs under a property", metric)
	case e.isInJSON():
		return measure{}, errors.New("it is inside a JSON column")
	case metric == "nullValues":
		return counting(e.sql + " IS NOT NULL"), nil
	case metric == "missingValues":
		isListed, err := e.isAmong(arguments.Get("missingValues"))
		return counting(e.sql + " IS NOT NULL AND NOT " + isListed), err
	}
	var tests []string
	for _, argument := range []struct {
		given *suite.Node
		test  func(*suite.Node) (string, error)
	}{
		{cmp.Or(arguments.Get("validValues"), quality.Get("validValues")), e.isAmong},
		{cmp.Or(arguments.Get("pattern"), quality.Get("pattern")), e.matches},
	} {
		if argument.given == nil {
			continue
		}
		test, err := argument.test(argument.given)
		if err != nil {
			return measure{}, err
		}
		tests = append(tests, test)
	}
	if tests == nil {
		return measure{}, errors.New("it has neither validValues nor a pattern")
	}
	return counting(e.sql + " IS NULL OR " + strings.Join(tests, " AND ")), nil
}

// duplicates counts each value, or each combination of some properties, after its first.
func (e *element) duplicates(names []*suite.Node) (m measure, err error) {
	if !e.isObject() {
		return measure{count: fmt.Sprintf("COUNT(%s) - COUNT(DISTINCT %[1]s)", e.sql), key: []*element{e}}, nil
	}
	var parts []string
	for i, name := range names {
		property := named(e.children, name.Text)
		if property == nil {
			return m, fmt.Errorf("the object has no property %s", name.Text)
		}
		m.key, parts = append(m.key, property), append(parts, fmt.Sprint(property.sql, " AS k", i))
	}
	if parts == nil {
		return m, errors.New("it lists no properties under arguments")
	}
	m.count = "COUNT(*) - COUNT(DISTINCT TO_JSON_STRING(STRUCT(" + strings.Join(parts, ", ") + ")))"
	return m, nil
}

// isAmong takes a list, which may be nil. The condition is for a value that is not NULL.
func (e *element) isAmong(list *suite.Node) (string, error) {
	if list == nil {
		return "FALSE", nil
	}
	if list.Kind != suite.List {
		return "", fmt.Errorf("%s is not a list of values", list.YAML())
	}
	var literals []string
	for _, item := range list.Items {
		isText := e.logicalType() == "string" || e.isTime() || item.Quoted && e.logicalType() == ""
		switch isBare := numberForm().MatchString(item.Text) || isFlag(item, true) || isFlag(item, false); {
		case item.Kind == suite.Null:
		case item.Kind != suite.Scalar:
			return "", fmt.Errorf("%s is not a plain value", item.YAML())
		case isBare && !isText:
			literals = append(literals, item.Text)
		default:
			literals = append(literals, value.QuoteString(item.Text))
		}
	}
	if literals == nil {
		return "FALSE", nil
	}
	return e.sql + " IN (" + strings.Join(literals, ", ") + ")", nil
}
