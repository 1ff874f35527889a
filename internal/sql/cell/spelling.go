package cell

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/datafile"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// This file reads numbers and dates as people and spreadsheets spell them, where the spelling has only one meaning.

var (
	commaOrGroups = lazy.Regexp(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	pointOrGroups = lazy.Regexp(`^[-+]?[1-9]\d{0,2}\.\d{3}$`)
	decimalComma  = lazy.Regexp(`^[-+]?\d+,\d+([eE][-+]?\d+)?$`)
	commaGroups   = lazy.Regexp(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	pointGroups   = lazy.Regexp(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$`)
	spaceGroups   = lazy.Regexp(`^[-+]?[1-9]\d{0,2}([ _'’\x{A0}\x{202F}]\d{3})+([.,]\d+)?$`)
	spaceMarks    = strings.NewReplacer(" ", "", "_", "", "'", "", "’", "", "\u00a0", "", "\u202f", "", ",", ".")
)

// plainNumber returns a number without thousands separators, and with a decimal point.
func plainNumber(text string) (string, error) {
	text = strings.Replace(text, "−", "-", 1)
	switch {
	case IsDecimal(text):
		return text, nil
	case commaOrGroups().MatchString(text):
		return "", fmt.Errorf("the comma is ambiguous; write %s or %s",
			strings.Replace(text, ",", "", 1), strings.Replace(text, ",", ".", 1))
	case commaGroups().MatchString(text):
		return strings.ReplaceAll(text, ",", ""), nil
	case decimalComma().MatchString(text), pointGroups().MatchString(text), spaceGroups().MatchString(text):
		if !spaceGroups().MatchString(text) {
			text = strings.ReplaceAll(text, ".", "")
		}
		return spaceMarks.Replace(text), nil
	}
	return "", errors.New("write a plain number, such as -1234.5")
}

// separators notices a file that writes both 0,25 and 20.000, where the point may well group thousands.
type separators struct{ comma, point *datafile.Node }

// isAmbiguousInFile notes a value's separators, and reports whether they make a mistake with those of others in its file.
func (r *Reader[T]) isAmbiguousInFile(node *datafile.Node, kind value.Kind) bool {
	if kind < value.Float64 || kind > value.BigNumeric {
		return false
	}
	text := strings.TrimSpace(node.Text)
	point, comma := strings.LastIndexByte(text, '.'), strings.LastIndexByte(text, ',')
	isDoubtful := point >= 0 && point == len(text)-4 && pointOrGroups().MatchString(text)
	if !isDoubtful && (comma <= point || commaGroups().MatchString(text)) {
		return false
	}
	seen := r.separators[node.Pos.File]
	if isDoubtful {
		seen.point = cmp.Or(seen.point, node)
	} else {
		seen.comma = cmp.Or(seen.comma, node)
	}
	if r.separators == nil {
		r.separators = map[string]separators{}
	}
	r.separators[node.Pos.File] = seen
	if seen.point == nil || seen.comma == nil {
		return false
	}
	r.Problems.Addf(seen.point.Pos, "the point in %s is ambiguous, since line %d has a decimal comma; write numbers as 1234.5 throughout",
		seen.point.Text, seen.comma.Pos.Line)
	return true
}

var (
	// spelledDate cuts text into a date of three parts, or of eight digits, and the rest.
	spelledDate = lazy.Regexp(`^(?:(\w+?)(?:st|nd|rd|th)?[-/. ]+(\w+?)(?:st|nd|rd|th)?[-/., ]+(\d+)|` +
		`((?:19|20)\d\d)(\d\d)(\d\d))(?:(?:T|,? +)(\d.*))?$`)
	spelledTime = lazy.Regexp(`^(\d{1,2})(:\d\d)(:\d\d(?:\.\d+)?)?(?:[ \x{202F}]?([AaPp])[Mm]\b)?(.*)$`)
	midnight    = lazy.Regexp(`^0?0:00:00(\.0+)?$`)

	examples = map[value.Kind]string{
		value.Date: "2024-03-01", value.Time: "14:30:00", value.Datetime: "2024-03-01 14:30:00", value.Timestamp: "2024-03-01 14:30:00 UTC",
	}
)

func readTemporal(text string, t *value.Type) (value.Value, error) {
	if v, err := value.Parse(text, t, time.UTC); err == nil {
		return v, nil
	}
	standard, err := standardTemporal(text, t.Kind)
	if err != nil {
		return value.Value{}, err
	}
	v, err := value.Parse(standard, t, time.UTC)
	if err != nil {
		return value.Value{}, fmt.Errorf("write one that exists, such as %s", examples[t.Kind])
	}
	return v, nil
}

// standardTemporal respells a date or time in BigQuery's form. What it does not recognize comes back as it was.
func standardTemporal(text string, kind value.Kind) (string, error) {
	if kind == value.Time {
		return standardTime(text), nil
	}
	match := spelledDate().FindStringSubmatch(text)
	if match == nil {
		return text, nil
	}
	date, err := standardDate(match[1]+match[4], match[2]+match[5], match[3]+match[6])
	clock := standardTime(match[7])
	if clock == "" || kind == value.Date && midnight().MatchString(clock) {
		return date, err
	}
	return date + " " + clock, err
}

func standardDate(first, second, third string) (string, error) {
	var year, month, day string
	switch a, b := atoi(first), atoi(second); {
	case len(first) == 4 && a > 0:
		year, month, day = first, second, third
	case len(third) != 4:
		return "", errors.New("the year is ambiguous; write it first, with four digits")
	case a == 0 || b > 12 || a == b:
		year, month, day = third, first, second
	case b == 0 || a > 12:
		year, month, day = third, second, first
	default:
		return "", fmt.Errorf("day and month are ambiguous; write %s-%02d-%02d or %[1]s-%02[3]d-%02[2]d", third, a, b)
	}
	for _, layout := range []string{"Jan", "January"} {
		if named, err := time.Parse(layout, month); err == nil {
			month = strconv.Itoa(int(named.Month()))
		}
	}
	return year + "-" + month + "-" + day, nil
}

func standardTime(text string) string {
	match := spelledTime().FindStringSubmatch(text)
	if match == nil {
		return text
	}
	hour, minutes, seconds, half := atoi(match[1]), match[2], match[3], strings.ToUpper(match[4])
	if half != "" {
		if hour < 1 || hour > 12 {
			return text
		}
		hour %= 12
		if half == "P" {
			hour += 12
		}
	}
	if seconds == "" {
		seconds = ":00"
	}
	return fmt.Sprintf("%02d%s%s%s", hour, minutes, seconds, match[5])
}

// atoi returns 0 for what is not a number.
func atoi(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
