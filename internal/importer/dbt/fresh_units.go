package dbt

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/importer/common"
)

// addUnitTests adds the files from which the manifest has the rows of unit tests. A manifest that was copied into the project is
// newer than all of them, so rows that plainly differ count whatever the times.
func (p *project) addUnitTests(origins *common.Origins) {
	for _, test := range sorted(p.UnitTests) {
		pos := p.testPos(test)
		given := common.Items(test.Given.at(pos))
		if written := p.unitTestEntry(test); written != nil {
			writtenGiven := common.Items(written.Get("given"))
			if !slices.EqualFunc(writtenGiven, given, mayBeSameRows) || !mayBeSameRows(written.Get("expect"), test.Expect.at(pos)) {
				origins.Add(common.Origin{Path: pos.File, Recorded: true})
			}
		}
		// dbt copies a seed's rows into a test that gives it none.
		for _, entry := range given {
			if input, err := p.input(common.Text(entry.Get("input")), nil); err == nil {
				p.addSeed(origins, input)
			}
		}
	}
}

// mayBeSameRows reports whether dbt could have compiled an input or an expectation from what is written. It may move a row.
func mayBeSameRows(written, compiled *suite.Node) bool {
	rows, others := written.Get("rows"), common.Items(compiled.Get("rows"))
	if rows == nil || rows.Kind != suite.List {
		return true
	}
	return len(rows.Items) == len(others) && !slices.ContainsFunc(rows.Items, func(row *suite.Node) bool {
		return !slices.ContainsFunc(others, func(other *suite.Node) bool {
			return len(row.Fields) == len(other.Fields) &&
				!slices.ContainsFunc(row.Fields, func(cell suite.Field) bool { return differs(cell.Value, other.Get(cell.Name)) })
		})
	})
}

var (
	plainNumber = lazy.Regexp(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	// plainText is what any YAML reads as it is written.
	plainText = lazy.Regexp(`^(\pL[\pL\pN _-]*|\d{4}-\d\d-\d\d)$`)
	yamlWords = lazy.Regexp(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

// differs reports whether a value of the manifest, which may be nil, is certainly not the one that is written.
func differs(written, compiled *suite.Node) bool {
	switch text := written.Text; {
	case written.Kind != suite.Scalar || compiled == nil || tagOpening().MatchString(text):
		return false
	case written.Quoted, plainText().MatchString(text) && !yamlWords().MatchString(text):
		return strings.TrimSpace(compiled.Text) != strings.TrimSpace(text)
	case text == "true" || text == "false":
		return compiled.Text != text
	case plainNumber().MatchString(text):
		own, _ := strconv.ParseFloat(text, 64)
		other, err := strconv.ParseFloat(compiled.Text, 64)
		return err != nil || own != other
	}
	return false
}
