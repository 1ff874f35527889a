package airflow

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/jinja/python"
)

var pendulumProperties = map[string]func(moment) int{
	"int_timestamp": func(m moment) int { return int(m.at.Unix()) },
	"day_of_year":   func(m moment) int { return m.at.YearDay() },
	"days_in_month": func(m moment) int { return fieldsOf(m.at).daysInMonth() },
	"quarter":       moment.quarter,
	"week_of_year": func(m moment) int {
		_, number := m.at.ISOWeek()
		return number
	},
}

var pendulumMethods = python.Methods[moment]{
	"add":         func(m moment, c *python.Call) python.Value { return m.add(c, 1) },
	"subtract":    func(m moment, c *python.Call) python.Value { return m.add(c, -1) },
	"start_of":    func(m moment, c *python.Call) python.Value { return m.edge(c, false) },
	"end_of":      func(m moment, c *python.Call) python.Value { return m.edge(c, true) },
	"in_timezone": moment.inZone,
	"in_tz":       moment.inZone,
	"timestamp":   python.Plain(func(m moment) python.Value { return python.Operate("/", int(m.at.UnixMicro()), int(second)) }),
	"format": func(m moment, c *python.Call) python.Value {
		return m.format(python.Text(c.Bind(python.Required("fmt"))[0]))
	},

	"to_date_string":     python.Plain(func(m moment) string { return m.at.Format(time.DateOnly) }),
	"to_time_string":     python.Plain(func(m moment) string { return m.at.Format(time.TimeOnly) }),
	"to_datetime_string": python.Plain(func(m moment) string { return m.at.Format(time.DateTime) }),
	"to_rfc3339_string":  python.Plain(func(m moment) string { return m.iso("T") }),
	"to_iso8601_string": python.Plain(func(m moment) string {
		if m.at.Location() == time.UTC {
			return strings.Replace(m.iso("T"), "+00:00", "Z", 1)
		}
		return m.iso("T")
	}),
}

func (m moment) quarter() int { return (int(m.at.Month()) + 2) / 3 }

// add moves the clock on the wall if it is given days or more, and otherwise counts the time that passes.
func (m moment) add(c *python.Call, sign int) moment {
	counts := c.Bind(amounts(calendarUnits)...)
	rest := timeDelta(sign) * sum(calendarUnits, counts)
	if !slices.ContainsFunc(counts[:4], python.Truth) {
		return m.plus(rest)
	}
	wall := moment{fieldsOf(m.at).addMonths(sign * monthsIn(counts)).in(time.UTC), naive}
	return m.with(fieldsOf(wall.plus(rest).at))
}

// edge is start_of or end_of.
func (m moment) edge(c *python.Call, isEnd bool) moment {
	name := python.Text(c.Bind(python.Required("unit"))[0])
	f, field, length := fieldsOf(m.at), slices.Index(fieldNames[:microsecondField], name), 1
	if name == "week" {
		field, length = dayField, 7
		f[dayField] -= m.weekday()
	} else if field < 0 {
		panic(python.Unsupported("the unit %s", python.Repr(name)))
	}
	first := fields{monthField: 1, dayField: 1}
	copy(f[field+1:], first[field+1:])
	if isEnd {
		f[field] += length
		f[microsecondField]--
	}
	return m.with(fieldsOf(f.in(time.UTC)))
}

func (m moment) inZone(c *python.Call) python.Value {
	name := python.Text(c.Bind(python.Required("tz"))[0])
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		panic(python.Errorf("there is no time zone %s", python.Repr(name)))
	}
	return m.to(m.at.In(zone))
}

var (
	// formatToken is text in brackets, or a run of one letter that pendulum acts on, with the o of an ordinal.
	formatToken = lazy.Regexp(`\[[^\[]*\]|\\.|(?:Y+|M+|D+|d+|H+|h+|m+|s+|S+|Z+|Q+|w+|W+)o?|[AaEeGgkLXxz]+`)
	// tokenDirectives are the tokens for which strftime has a word.
	tokenDirectives = map[string]string{
		"YYYY": "%Y", "YY": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%-m", "DDDD": "%j", "DDD": "%-j", "DD": "%d", "D": "%-d",
		"dddd": "%A", "ddd": "%a", "E": "%u", "HH": "%H", "H": "%-H", "hh": "%I", "h": "%-I",
		"mm": "%M", "m": "%-M", "ss": "%S", "s": "%-S",
		"SSSSSS": "%f", "A": "%p", "ZZ": "%z",
	}
)

func (m moment) format(layout string) string {
	return python.Substitute(formatToken(), layout, func(groups []string) string {
		switch token := groups[0]; {
		case token[0] == '[':
			return token[1 : len(token)-1]
		case tokenDirectives[token] != "":
			return m.strftime(tokenDirectives[token])
		case token == "SSS":
			return m.strftime("%f")[:3]
		case token == "Z":
			return m.offset(":")
		case token == "Q":
			return strconv.Itoa(m.quarter())
		case token == "X":
			return strconv.FormatInt(m.at.Unix(), 10)
		}
		panic(python.Unsupported("the token %s of pendulum's format", groups[0]))
	})
}
