package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/bqproof/bqproof/internal/base/lazy"
)

// generatedPosition matches an error that ends with its place in the generated SQL, which means nothing in the user's files.
var generatedPosition = lazy.Regexp(`(?s)(Query error: .*) at \[\d+:\d+\]$`)

// An explanation is all that there is to say of a verdict. Every text in it is visible.
type explanation struct {
	Message []string
	Rows    []rowChange
	// Notes follow the rows.
	Notes []string
}

// A rowChange is a missing row with the unexpected one that it became, or else one row under a label.
type rowChange struct {
	Label            string // of a row alone
	expected, actual json.RawMessage
}

func (v Verdict) explanation() (e explanation) {
	for line := range strings.Lines(generatedPosition().ReplaceAllString(v.Message, "$1")) {
		e.Message = append(e.Message, Visible(strings.TrimSuffix(line, "\n")))
	}
	if v.Message == "" && v.Status != Pass && v.Status != Skip {
		e.Message = append(e.Message, "the report had no room left for the cause; select fewer cases with --run to see it")
	}
	partners := Pair(v.Missing, v.Unexpected, v.Key)
	var paired []counterpart
	for i, missing := range v.Missing {
		if partners[i] < 0 {
			e.Rows = append(e.Rows, rowChange{Label: "missing", expected: missing})
			continue
		}
		e.Rows = append(e.Rows, rowChange{expected: missing, actual: v.Unexpected[partners[i]]})
		paired = append(paired, differences("", missing, v.Unexpected[partners[i]])...)
	}
	for i, unexpected := range v.Unexpected {
		if !slices.Contains(partners, i) {
			e.Rows = append(e.Rows, rowChange{Label: "unexpected", expected: unexpected})
		}
	}
	for _, sample := range v.Samples {
		e.Rows = append(e.Rows, rowChange{Label: "sample", expected: sample})
	}
	if more := v.MissingCount - int64(len(v.Missing)); more > 0 {
		e.Notes = append(e.Notes, fmt.Sprintf("and %d more missing", more))
	}
	if more := v.UnexpectedCount - int64(len(v.Unexpected)); more > 0 {
		e.Notes = append(e.Notes, fmt.Sprintf("and %d more unexpected", more))
	}
	if tolerance := suggestTolerance(paired); tolerance != "" {
		e.Notes = append(e.Notes, "hint: numbers are nearly right; if that is close enough, add compare: {tolerance: "+tolerance+"}")
	}
	e.Notes = slices.Concat(e.Notes, v.Sides.notes(), v.checkNotes())
	return e
}

// checkNotes tell of a check's other groups, since when it is as it is, and what its author says of it.
func (v Verdict) checkNotes() (notes []string) {
	add := func(label, text string) {
		for line := range strings.Lines(text) {
			notes, label = append(notes, withLabel(label, Visible(strings.TrimSuffix(line, "\n")))), ""
		}
	}
	for _, group := range v.Groups[min(1, len(v.Groups)):] { // the message is that of the first
		add("also", group.Name+": "+group.Message)
	}
	if more := v.BadGroups - len(v.Groups); more > 0 {
		notes = append(notes, "and "+english.Plural(more, "more group", ""))
	}
	if v.New {
		add("new", "in this run")
	} else if !v.Since.IsZero() {
		add("since", stamp(v.Since))
	}
	add("description", v.Description)
	add("owner", v.Owner)
	add("tags", strings.Join(v.Tags, ", "))
	return notes
}

// Details returns the lines that explain a verdict where columns would not line up: its message, its rows, and where paired rows differ.
func (v Verdict) Details() []string {
	e := v.explanation()
	lines := e.Message
	for _, row := range e.Rows {
		if row.Label != "" {
			lines = append(lines, labelled(row.Label, row.expected))
			continue
		}
		lines = append(lines, labelled("missing", row.expected), labelled("unexpected", row.actual))
		comparison := row.Comparison()
		for _, cell := range comparison.Cells {
			if cell.Differs {
				lines = append(lines, "  "+cell.String())
			}
		}
		if comparison.Note != "" {
			lines = append(lines, "  "+comparison.Note)
		}
	}
	return append(lines, e.Notes...)
}

func labelled(label string, row json.RawMessage) string { return withLabel(label, abridged(show(row))) }

func withLabel(label, text string) string { return fmt.Sprintf("%-11s %s", label, text) }
