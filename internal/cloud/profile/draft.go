package profile

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/bqproof/bqproof/generator/suite"
)

const day = 24 * time.Hour

// A draft is the checks of one table in the making.
type draft struct {
	*table
	findings
	checks []*suite.Check
	notes  []string
}

func (d *draft) notef(format string, args ...any) {
	d.notes = append(d.notes, d.name.String()+": "+fmt.Sprintf(format, args...))
}

// write drafts one check of how rows arrive, and one of what they hold. So a feed that stops sets off only the first.
func (d *draft) write(ctx context.Context) error {
	d.notef("read %s %s %s", humanize.Comma(d.whole.Rows), english.PluralWord(int(d.whole.Rows), "row", ""), d.window())
	d.noteWithheld()
	last, outline := time.Duration(d.Days)*day, []*suite.Rule{d.columnsRule()}
	if d.whole.Rows == 0 {
		d.notef("only its columns are checked")
		d.add(last, outline)
		return nil
	}
	pace, hasPace := d.pace()
	if hasPace {
		volume, err := d.volumeRules(ctx, pace)
		if err != nil {
			return err
		}
		d.add(wholeDays(2*pace.limit()), append([]*suite.Rule{d.freshRule(pace)}, volume...))
		last = min(last, wholeDays(pace.limit()))
	} else if !d.isNarrowed() {
		outline = append(outline, d.countRule())
	}
	rules := d.rowRules()
	check := d.add(last, append(outline, rules...))
	if len(rules) > 0 {
		check.AllowEmpty, check.Sample = hasPace, d.sample(rules)
	}
	return nil
}

func (d *draft) rowRules() (rules []*suite.Rule) {
	if key := d.key(); key != nil {
		rules = append(rules, &suite.Rule{Test: &suite.Unique{Columns: key}})
	}
	for _, ruleOf := range []func(int) *suite.Rule{d.nullRule, d.valuesRule, d.rangeRule} {
		for i := range d.columns {
			if rule := ruleOf(i); rule != nil {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

func (d *draft) add(last time.Duration, rules []*suite.Rule) *suite.Check {
	check := &suite.Check{Table: &suite.Text{Value: d.name.String()}, Rules: rules}
	d.checks = append(d.checks, check)
	if _, readsNoRows := rules[len(rules)-1].Test.(*suite.HasColumns); readsNoRows {
		return check
	}
	if d.isNarrowed() {
		check.Partition, check.Last = &suite.Text{Value: d.clock.path}, last
	}
	if d.Where != "" {
		check.Where = &suite.SQL{Text: d.Where}
	}
	check.FullScan = d.partitioning.Column != "" && (!d.isNarrowed() || !hasName(d.partitioning.FilterColumns(), d.clock.path))
	return check
}

func (d *draft) isPersonal(column int) bool {
	return d.columns[column].isPersonal || d.whole.column(column).IsPersonal
}

func (d *draft) noteWithheld() {
	var personal []string
	for i, c := range d.columns {
		if d.isPersonal(i) {
			personal = append(personal, c.path)
		}
	}
	if personal != nil {
		d.notef("these look personal, so none of their values is in the draft: %s", strings.Join(personal, ", "))
	}
	if d.guarded != nil {
		d.notef("these have a policy tag, and were not read: %s", strings.Join(d.guarded, ", "))
	}
	if d.surplus > 0 {
		d.notef("%s after the first %d went unread", english.Plural(d.surplus, "column", ""), mostColumns)
	}
}

// mostSampled bounds the columns of a sample that no rule asks for.
const mostSampled = 3

// sample keeps personal columns out of the samples of bad rows, which reach reports and the history. It is nil if there are none.
// It has the columns whose values a rule judges, and a few more by which to find the row.
func (d *draft) sample(rules []*suite.Rule) (shown []suite.Text) {
	named := map[string]bool{}
	for _, rule := range rules {
		named[rule.Name] = true
	}
	hides, locators, spare := d.guarded != nil, 0, []suite.Text(nil)
	for i, c := range d.columns {
		switch path := (suite.Text{Value: c.path}); {
		case d.isPersonal(i):
			hides = true
		case named[d.valuesName(i)] || named[d.rangeName(i)]:
			shown = append(shown, path)
		case locators < mostSampled && (c.isID() || c.isTime()):
			shown, locators = append(shown, path), locators+1
		default:
			spare = append(spare, path)
		}
	}
	switch {
	case !hides:
		return nil
	case shown != nil:
		return shown
	case spare == nil:
		return []suite.Text{}
	}
	return spare[:1]
}

func wholeDays(length time.Duration) time.Duration { return (length + day - 1).Truncate(day) }

func joined(columns []suite.Text) string {
	var names []string
	for _, column := range columns {
		names = append(names, column.Value)
	}
	return strings.Join(names, ", ")
}
