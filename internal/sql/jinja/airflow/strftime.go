package airflow

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/jinja/python"
)

var (
	directive = lazy.Regexp(`(?s)%(-?)(.?)`)
	// layouts are the directives that Go has too.
	layouts = map[string]string{
		"Y": "2006", "y": "06", "m": "01", "d": "02", "e": "_2", "j": "002", "H": "15", "I": "03", "M": "04", "S": "05",
		"B": "January", "b": "Jan", "A": "Monday", "a": "Mon", "p": "PM", "F": time.DateOnly, "T": time.TimeOnly, "%": "%",
	}
)

// strftime is that of Python on Linux, in the C locale.
func (m moment) strftime(format string) string {
	return python.Substitute(directive(), format, func(groups []string) string {
		text := m.directive(groups[2])
		if groups[1] == "" {
			return text
		}
		number, err := strconv.ParseUint(strings.TrimSpace(text), 10, 16)
		if err != nil || groups[2] == "f" {
			panic(python.Unsupported("%s in a format", groups[0]))
		}
		return fmt.Sprint(number)
	})
}

func (m moment) directive(letter string) string {
	isoYear, isoWeek := m.at.ISOWeek()
	switch letter {
	case "f":
		return fmt.Sprintf("%06d", m.at.Nanosecond()/1000)
	case "w":
		return strconv.Itoa(int(m.at.Weekday()))
	case "u":
		return strconv.Itoa(m.weekday() + 1)
	case "G":
		return strconv.Itoa(isoYear)
	case "V":
		return fmt.Sprintf("%02d", isoWeek)
	case "U":
		return fmt.Sprintf("%02d", (m.at.YearDay()+6-int(m.at.Weekday()))/7)
	case "W":
		return fmt.Sprintf("%02d", (m.at.YearDay()+6-m.weekday())/7)
	case "z", "Z":
		if m.kind != zoned {
			return ""
		} else if letter == "z" {
			return m.offset("")
		}
		return m.at.Format("MST")
	}
	if layouts[letter] == "" {
		panic(python.Unsupported("%%%s in a format", letter))
	}
	return m.at.Format(layouts[letter])
}

// A reading is how strptime takes one directive.
type reading struct {
	field   int
	pattern string
}

const sixty = `[0-5]?\d`

var (
	readings = map[string]reading{
		"%Y": {yearField, `\d{4}`}, "%y": {yearField, `\d\d`}, "%m": {monthField, `1[0-2]|0?[1-9]`},
		"%d": {dayField, `3[01]|[12]\d|[0 ]?[1-9]`}, "%H": {hourField, `2[0-3]|[01]?\d`},
		"%M": {minuteField, sixty}, "%S": {secondField, `6[01]|` + sixty}, "%f": {microsecondField, `\d{1,6}`},
	}
	formatPiece = lazy.Regexp(`(?s)%.?|\s+|[^%\s]+`)
)

// strptime reads the directives that are numbers.
func strptime(text, format string) moment {
	var used []string
	pattern := formatPiece().ReplaceAllStringFunc(format, func(piece string) string {
		switch {
		case strings.TrimSpace(piece) == "":
			return `\s+`
		case piece[0] != '%':
			return regexp.QuoteMeta(piece)
		case readings[piece].pattern == "" || slices.Contains(used, piece):
			panic(python.Unsupported("reading a date by this %s", piece))
		}
		used = append(used, piece)
		return "(" + readings[piece].pattern + ")"
	})
	compiled, err := regexp.Compile("(?i)^" + pattern)
	if err != nil {
		panic(python.Unsupported("a format of this size"))
	}
	groups := compiled.FindStringSubmatch(text)
	if groups == nil || groups[0] != text {
		panic(python.Errorf("%s does not have the format %s", python.Repr(text), python.Repr(format)))
	}
	f := fields{1900, 1, 1}
	for i, piece := range used {
		digits := strings.TrimSpace(groups[i+1])
		if piece == "%f" {
			digits = (digits + "00000")[:6]
		}
		number, _ := strconv.Atoi(digits) // The pattern lets only digits through.
		if piece == "%y" {
			number = 1969 + python.Modulo(number-69, 100)
		}
		f[readings[piece].field] = number
	}
	return moment{kind: naive}.with(f)
}
