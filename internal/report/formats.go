package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Options adjusts how a report is printed.
type Options struct {
	FailOn FailOn
	// Verbose makes the text list the verdicts that pass, too.
	Verbose bool
}

// A Format prints a report.
type Format func(io.Writer, *Report, Options) error

// Formats returns the formats by name.
func Formats() map[string]Format {
	return map[string]Format{"text": writeText, "json": writeJSON, "junit": writeJUnit, "html": writeHTML, "lcov": writeLCOV}
}

func writeJSON(w io.Writer, report *Report, _ Options) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

// String leaves out the counts that are 0, but for the passes.
func (t Totals) String() string {
	parts := []string{fmt.Sprint(t.Passed, " passed")}
	for _, part := range []string{
		fmt.Sprint(t.Failed, " failed"), english.Plural(t.Errors, "error", ""), english.Plural(t.Warnings, "warning", ""),
		fmt.Sprint(t.Skipped, " skipped"), fmt.Sprint(t.Unsupported, " unsupported"),
	} {
		if !strings.HasPrefix(part, "0") {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ", ")
}

// Summary is the totals, and what the run took.
func (r *Report) Summary() string {
	summary := fmt.Sprintf("%s in %.2fs (%s engine, %s", r.Totals, r.Seconds, r.Engine, english.Plural(r.Statements, "statement", ""))
	if len(r.Jobs) > 0 {
		summary += ", " + humanize.IBytes(uint64(r.BytesBilled)) + " billed"
	}
	return summary + ")"
}

// Place is FILE:LINE, or empty if that is not known.
func (v Verdict) Place() string {
	if v.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", v.File, v.Line)
}

// writeText gives a line to each suite, then explains every verdict but a pass, then sums up.
func writeText(w io.Writer, report *Report, options Options) error {
	out := bufio.NewWriter(w)
	for _, suite := range report.suites() {
		outcome := (&Report{Totals: suite.Totals, Cases: suite.Cases}).Outcome(options.FailOn)
		fmt.Fprintf(out, "%-5s %s: %s\n", [...]string{Green: "ok", Red: "FAIL", Undecided: "?"}[outcome], Visible(suite.Name), suite.Totals)
		for _, verdict := range suite.Cases {
			if options.Verbose {
				fmt.Fprintf(out, "      %-5s %s\n", verdict.Status, Visible(verdict.Name))
			}
		}
	}
	for _, verdict := range report.Cases {
		if verdict.Status == Pass {
			continue
		}
		fmt.Fprintf(out, "\n%s %s\n", strings.ToUpper(string(verdict.Status)), Visible(verdict.FullName()))
		for _, line := range append([]string{Visible(verdict.Place())}, verdict.Details()...) {
			if line != "" {
				fmt.Fprintf(out, "    %s\n", line)
			}
		}
	}
	report.Coverage.writeText(out)
	fmt.Fprintln(out)
	for _, link := range report.Jobs {
		fmt.Fprintln(out, "job", Visible(link))
	}
	fmt.Fprintln(out, report.Summary())
	return out.Flush()
}
