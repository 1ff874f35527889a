package cell

import (
	"strings"

	"github.com/bqproof/bqproof/internal/sql/datafile"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// A convention is one of two rival ways to spell a date or a number. A column that has both was not written with either in mind.
type convention string

const (
	noConvention convention = ""
	dayFirst     convention = "has the day first"
	monthFirst   convention = "has the month first"
	pointDecimal convention = "has the separators of 9,999.9"
	commaDecimal convention = "has the separators of 9.999,9"
)

// conventionOf takes text that has been read as a value of the kind.
func conventionOf(text string, kind value.Kind) convention {
	switch kind {
	case value.Date, value.Datetime, value.Timestamp:
		return dateConvention(text)
	case value.Int64, value.Float64, value.Numeric, value.BigNumeric:
		return numberConvention(text)
	}
	return noConvention
}

func dateConvention(text string) convention {
	if isYearFirst := len(text) > 4 && text[4] == '-' && atoi(text[:4]) > 0; isYearFirst {
		return noConvention
	}
	match := spelledDate().FindStringSubmatch(text)
	if match == nil || len(match[1]) == 4 {
		return noConvention
	}
	switch first, second := atoi(match[1]), atoi(match[2]); {
	case first > 12 && second > 0:
		return dayFirst
	case second > 12 && first > 0:
		return monthFirst
	}
	return noConvention
}

func numberConvention(text string) convention {
	points, commas := strings.Count(text, "."), strings.Count(text, ",")
	switch {
	case !strings.ContainsAny(text, "0123456789") || points+commas == 0:
		return noConvention
	case points > 1, commas == 1 && strings.LastIndexByte(text, ',') > strings.LastIndexByte(text, '.'):
		return commaDecimal
	}
	return pointDecimal
}

// A columnID tells apart the columns, and the fields within them, that one Reader meets.
type columnID struct{ file, table, path string }

// A precedent is the first value of a column that shows a convention.
type precedent struct {
	node       *datafile.Node
	convention convention
	// contested is set once a value has gone against it, so that a column has one such mistake.
	contested bool
}

type precedents map[columnID]*precedent

// checkConvention refuses a value whose convention goes against an earlier one's in its column.
func (r *Reader[T]) checkConvention(node *datafile.Node, t *value.Type, at *slot) {
	if t.Kind == value.Range {
		for _, bound := range node.Fields {
			r.checkConvention(bound.Value, t.Elem, at)
		}
		return
	}
	own := conventionOf(strings.TrimSpace(node.Text), t.Kind)
	if own == noConvention {
		return
	}
	if own == at.convention && node.Pos.File == at.conventionFile {
		return
	}
	at.convention, at.conventionFile = own, node.Pos.File
	column := columnID{node.Pos.File, at.table, at.String()}
	switch first := at.precedents[column]; {
	case first == nil:
		at.precedents[column] = &precedent{node: node, convention: own}
	case first.convention != own && !first.contested:
		first.contested = true
		r.misfit(node, at, "%s %s, but %s on line %d %s; write them all one way",
			Describe(node), own, Describe(first.node), first.node.Pos.Line, first.convention)
	}
}
