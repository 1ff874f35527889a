package search

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/bqproof/bqproof/internal/sql/probe"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// Finding is an input that makes the SQL raise an error, or else lean on an order of rows that BigQuery does not promise.
type Finding struct {
	*Run
	// Constructs are those that met rows in no promised order, such as ARRAY_AGG. They are nil for an error.
	Constructs []string
}

// Problem says what goes wrong.
func (f Finding) Problem() string {
	if f.Err != nil {
		return "it raises an error: " + f.Err.Message
	}
	return "its result leans on an order of rows that BigQuery does not promise, in " + english.WordSeries(f.Constructs, "and")
}

// mostFindings bounds those of a search.
const mostFindings = 3

// kindOf returns the first words of an error that are not likely to be values of the input.
func kindOf(r *Run) string {
	if r.Err == nil {
		return ""
	}
	words := slices.DeleteFunc(strings.Fields(r.Err.Message), func(word string) bool {
		return strings.ContainsAny(word, `0123456789"'`) || holdsWord(r.Input, word)
	})
	return strings.Join(words[:min(len(words), 3)], " ") + "."
}

func holdsWord(v value.Value, word string) bool {
	return slices.Contains(strings.Fields(v.Str()), word) ||
		slices.ContainsFunc(v.Items(), func(item value.Value) bool { return holdsWord(item, word) })
}

func (s *Search) note(f Finding) {
	i := slices.IndexFunc(s.findings, func(known Finding) bool { return kindOf(known.Run) == kindOf(f.Run) })
	if i < 0 && len(s.findings) < mostFindings {
		s.findings = append(s.findings, f)
	}
}

func (s *Search) noteError(r *Run) {
	if r.cannotRun() == nil {
		s.note(Finding{Run: r})
	}
}

// noteOrder takes a run whose outcome was another in an order. In the usual one that is the work of chance, and no finding.
func (s *Search) noteOrder(r *Run, number int) {
	s.Unsettled++
	if number > 0 {
		s.note(Finding{Run: r})
	}
}

// leaning returns the constructs whose order alone changes a run's rows.
func (s *Search) leaning(ctx context.Context, r *Run) (constructs []string) {
	s.markVolatile(ctx, r)
	unordered := &Run{Outcome: r.Outcome}
	for site := range maps.Keys(r.ties) {
		for number := probe.Reversed; number <= min(r.ties[site], mostOrders); number++ {
			if r.Err == nil && s.differs(unordered, s.outcomeOf(ctx, s.original, r, probe.Order{Number: number, Only: site})) {
				constructs = append(constructs, site.Construct)
				break
			}
		}
	}
	slices.Sort(constructs)
	return slices.Compact(constructs)
}

// Findings returns one of each kind, with a small input.
func (s *Search) Findings(ctx context.Context) (findings []Finding) {
	for _, f := range slices.Clone(s.findings) {
		least := s.Shrink(ctx, f.Run, func(r *Run) bool { return kindOf(r) == kindOf(f.Run) && (r.Err != nil || s.leaning(ctx, r) != nil) })
		if constructs := s.leaning(ctx, least); least.Err != nil || constructs != nil {
			findings = append(findings, Finding{least, constructs})
		}
	}
	return findings
}
