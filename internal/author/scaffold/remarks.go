package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/bqproof/bqproof/internal/run/report"
	"github.com/bqproof/bqproof/internal/search"
)

// mostListed bounds the probes that brief remarks name.
const mostListed = 10

// Remarks says what the search found wrong with the SQL, what the suite does, and what it could not reach.
// Only with verbose does it list the mutants among that.
func (s *Suite) Remarks(verbose bool) string {
	var text lines
	line := text.add
	for _, verdict := range s.Errors {
		line("warning: %q needs other inputs: %s", verdict.Name, strings.Join(verdict.Details(), " "))
	}
	for _, f := range s.Findings {
		line("finding: %s: %s", f.Subject, f.Problem)
		text.indent(f.Input)
	}
	text.addUnreached(slices.DeleteFunc(slices.Clone(s.Unreached), func(t *search.Target) bool { return t.Probe == nil }), verbose)
	for _, t := range s.Unreached {
		if m := t.Mutant; m != nil && verbose {
			line("%s:%d:%d: found no input that tells this from the SQL: %s", m.File, m.Line, m.Column, m.After)
		}
	}
	if s.UntriedMutants > 0 {
		line("the SQL is long, so %d of its mutants were not tried; --effort tries more", s.UntriedMutants)
	}
	if s.Probes.Total > 0 {
		line("%s: %d of %d probes covered, %d of %d mutants killed",
			english.Plural(s.Cases, "case", ""), s.Probes.Covered, s.Probes.Total, s.Mutants.Covered, s.Mutants.Total)
	}
	return text.String()
}

// Remarks says how the versions differ, as comments that can stand before the Suite. If they do not, it says how far the search got.
func (c *Comparison) Remarks(verbose bool) string {
	var text lines
	if c.Differences == nil {
		c.tellAgreement(&text, verbose)
		return text.String()
	}
	text.prefix = "# "
	text.add("%s and %s differ.", c.old.Name, c.changed.Name)
	for _, d := range c.Differences {
		c.tellDifference(&text, d)
	}
	c.tellGuesses(&text)
	text.add("")
	return text.String()
}

func (c *Comparison) tellDifference(text *lines, d Difference) {
	text.add("")
	if d.Subject != "" {
		text.add("In %s:", d.Subject)
	}
	for _, change := range d.Changes {
		text.add("- %s", change)
	}
	if d.Old == "" && d.New == "" {
		return
	}
	text.add("The input:")
	text.indent(cmp.Or(d.Input, "no rows"))
	text.add("%s gives:", c.old.Name)
	text.indent(d.Old)
	text.add("%s gives:", c.changed.Name)
	text.indent(d.New)
	if d.IsError {
		text.add("BigQuery may not raise an error in a value that the result does not need.")
	}
}

func (c *Comparison) tellAgreement(text *lines, verbose bool) {
	switch {
	case c.Doubts != nil:
		return
	case c.tries == 0:
		text.add("%s and %s have the same text for each definition that they share.", c.old.Name, c.changed.Name)
		return
	}
	text.add("Found no difference between %s and %s. That is no proof that there is none.", c.old.Name, c.changed.Name)
	text.add("It tried %s, which covered %d of the %d probes in the two.",
		english.Plural(c.tries, "input", ""), c.probes-len(c.unreached), c.probes)
	if c.clocks > 1 {
		text.add("The SQL reads the clock, so it tried %d values of now.", c.clocks)
	}
	text.addUnreached(c.unreached, verbose)
	if c.unsettled > 0 {
		text.add("It set aside inputs on which %s leans on an order of rows that BigQuery does not promise, or on chance.", c.old.Name)
	}
	c.tellGuesses(text)
}

func (c *Comparison) tellGuesses(text *lines) {
	if c.pair.Guessed != nil {
		text.add("The project has no schema for %s, so the columns are guessed from the SQL.", english.WordSeries(c.pair.Guessed, "or"))
	}
	if c.pair.StandIns != nil {
		text.add("The project does not define %s, so a stand-in ran, which hides changes in its arguments.",
			english.WordSeries(c.pair.StandIns, "or"))
	}
}

// lines is text in which nothing that a user wrote can start a line or move the cursor.
type lines struct {
	strings.Builder
	prefix string
}

func (l *lines) add(format string, args ...any) {
	l.WriteString(strings.TrimRight(l.prefix+report.Visible(fmt.Sprintf(format, args...)), " ") + "\n")
}

func (l *lines) indent(text string) {
	for row := range strings.Lines(text) {
		l.add("    %s", strings.TrimSuffix(row, "\n"))
	}
}

func (l *lines) addUnreached(probes []*search.Target, verbose bool) {
	for i, t := range probes {
		if i == mostListed && !verbose {
			l.add("and none for %s more", english.Plural(len(probes)-i, "probe", ""))
			break
		}
		l.add("%s: found no input on which %s %s", t.Text.SQL.At(t.Probe.Offset), t.Probe.Subject, t.Probe.Outcome)
	}
}
