package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/bqproof/bqproof/generator/suite"
)

// ColumnChanges says how the columns of a table or, with "", of a result have changed.
func ColumnChanges(old, changed []suite.Column, table string) (changes []string) {
	of := ofTable(table)
	var places []int
	for _, column := range old {
		at := indexOfColumn(changed, column.Name)
		if at < 0 {
			changes = append(changes, "the column "+column.Name+of+" is gone")
			continue
		}
		places = append(places, at)
		if changed[at].Name != column.Name {
			changes = append(changes, "the column "+column.Name+of+" is now spelled "+changed[at].Name)
		}
		if changed[at].Type != column.Type {
			changes = append(changes, fmt.Sprintf("the column %s%s was %s, and is now %s", column.Name, of, column.Type, changed[at].Type))
		}
	}
	var names []string
	for _, column := range changed {
		names = append(names, column.Name)
		if indexOfColumn(old, column.Name) < 0 {
			changes = append(changes, "the column "+column.Name+of+" is new")
		}
	}
	if !slices.IsSorted(places) {
		changes = append(changes, "the columns"+of+" now come in the order "+english.WordSeries(names, "and"))
	}
	return changes
}

func ofTable(table string) string {
	if table == "" {
		return ""
	}
	return " of " + table
}

func indexOfColumn(columns []suite.Column, name string) int {
	return slices.IndexFunc(columns, func(c suite.Column) bool { return strings.EqualFold(c.Name, name) })
}
