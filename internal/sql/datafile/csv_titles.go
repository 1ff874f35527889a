package datafile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bqproof/bqproof/internal/base/lazy"
)

var (
	// bareName is a column's name as SQL has it, and wordedName one as a person might write it above a column.
	bareName   = lazy.Regexp(`^[\pL_][\pL\pN_]*$`)
	wordedName = lazy.Regexp(`^[\pL_][\pL\pN_'()-]*( [\pL\pN_'()-]+){0,3}$`)
	// figure is a number, a date or a time.
	figure = lazy.Regexp(`^[-+]?\d[-+\d.,:/ TZ]*$`)
)

// titlesInDoubt reports whether the lines above a header may as well be the real header and its first rows.
// The header would then be a row with too many cells, and to pass over those lines would drop data.
func titlesInDoubt(titles []record, header record, rows []record) bool {
	titles = slices.DeleteFunc(slices.Clone(titles), func(title record) bool { return len(title.filled()) == 0 })
	if len(titles) == 0 {
		return false
	}
	first := titles[0]
	// A spreadsheet gives each line as many cells as the widest.
	isExported := !slices.ContainsFunc(titles, func(title record) bool { return len(title.cells) != len(header.cells) })
	isBare := first.matches(bareName())
	switch {
	case isBare && len(titles) > 1 && !isExported:
		return true
	case standsOut(header, rows):
		return false
	case isExported || header.blanksAbove > 0 && !header.padded:
		// Only what is plainly a header outweighs the form of a title.
		return isBare && (len(titles) > 1 || len(first.filled()) > 1 || !strings.ContainsFunc(first.filled()[0].Text, unicode.IsUpper))
	}
	return first.matches(wordedName())
}

// matches reports whether every cell that is filled has a form.
func (r record) matches(form *regexp.Regexp) bool {
	return !slices.ContainsFunc(r.filled(), func(cell *Node) bool { return !form.MatchString(strings.TrimSpace(cell.Text)) })
}

// standsOut reports whether a line of names is unlike the rows below it, of which some column holds only figures.
func standsOut(header record, rows []record) bool {
	for i, name := range header.cells {
		var column record
		for _, row := range rows {
			if len(row.cells) == len(header.cells) {
				column.cells = append(column.cells, row.cells[i])
			}
		}
		if name.Text != "" && len(column.filled()) > 0 && column.matches(figure()) {
			return true
		}
	}
	return false
}

// refuseTitleAsHeader stops at a file of one column that seems to begin with a title, which would make a row of its real header.
func (t *csvTable) refuseTitleAsHeader() {
	rows := t.top
	if len(t.header) != 1 || len(t.columns) != 1 || len(rows) < 2 || bareName().MatchString(t.header[0].Name) {
		return
	}
	cell := func(row int) string { return strings.TrimSpace(rows[row].Fields[0].Value.Text) }
	if strings.HasPrefix(t.header[0].Name, "# ") || cell(0) == "" && wordedName().MatchString(cell(1)) {
		t.problems.Addf(t.header[0].Pos, "this line may be a title, and a file of one column begins with its header; "+
			"delete the title or, if this is the header, give the column a plain name")
	}
}
