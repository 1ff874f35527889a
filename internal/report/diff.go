package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxShownDifferences is how many are named for one pair of rows.
const maxShownDifferences = 8

// generatedPosition matches an error that ends with its place in the generated SQL, which means nothing in the user's files.
var generatedPosition = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)(Query error: .*) at \[\d+:\d+\]$`) })

// Details returns the lines that explain a verdict: its message, its rows, and where paired rows differ.
func (v Verdict) Details() []string {
	var lines []string
	for line := range strings.Lines(generatedPosition().ReplaceAllString(v.Message, "$1")) {
		lines = append(lines, Visible(strings.TrimSuffix(line, "\n")))
	}
	if v.Message == "" && v.Status != Pass && v.Status != Skip {
		lines = append(lines, "the report had no room left for the cause; select fewer cases with --run to see it")
	}
	row := func(label string, data json.RawMessage) {
		lines = append(lines, fmt.Sprintf("%-11s %s", label, abridged(show(data))))
	}
	partners := pair(v.Missing, v.Unexpected, v.Key)
	for i, missing := range v.Missing {
		row("missing", missing)
		if partners[i] >= 0 {
			row("unexpected", v.Unexpected[partners[i]])
			lines = append(lines, explain(missing, v.Unexpected[partners[i]])...)
		}
	}
	for i, unexpected := range v.Unexpected {
		if !slices.Contains(partners, i) {
			row("unexpected", unexpected)
		}
	}
	if more := v.MissingCount - int64(len(v.Missing)); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more missing", more))
	}
	if more := v.UnexpectedCount - int64(len(v.Unexpected)); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more unexpected", more))
	}
	for _, sample := range v.Samples {
		row("sample", sample)
	}
	return lines
}

// pair finds, for each missing row, the index of the unexpected row that it most likely became, or -1.
// With a key, that is one with the same key. Without, it is the only one, or else one that shares at least half of its columns.
func pair(missing, unexpected []json.RawMessage, key []string) []int {
	type candidate struct{ missing, unexpected, distance int }
	var candidates []candidate
	others := make([]object, len(unexpected))
	for j, b := range unexpected {
		others[j] = objectOf(b)
	}
	for i, a := range missing {
		columns := objectOf(a)
		for j, b := range unexpected {
			distance := len(slices.DeleteFunc(matchMembers(columns, others[j]), func(c counterpart) bool { return bytes.Equal(c.expected, c.actual) }))
			likely := len(missing)+len(unexpected) == 2 || 2*distance <= len(columns)
			if len(key) > 0 {
				likely = !slices.ContainsFunc(key, func(column string) bool { return differences("", at(a, column), at(b, column)) != nil })
			}
			if likely {
				candidates = append(candidates, candidate{i, j, distance})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.distance - b.distance })
	partners := slices.Repeat([]int{-1}, len(missing))
	for _, next := range candidates {
		if partners[next.missing] < 0 && !slices.Contains(partners, next.unexpected) {
			partners[next.missing] = next.unexpected
		}
	}
	return partners
}

func explain(expected, actual json.RawMessage) []string {
	found := differences("", expected, actual)
	if len(found) == 0 {
		return []string{"  these print alike: they differ in their place in the order, or one has JSON null where the other has NULL"}
	}
	var lines []string
	for _, each := range found[:min(len(found), maxShownDifferences)] {
		line := fmt.Sprintf("  %s: expected %s, got %s", each.path, abridged(show(each.expected)), abridged(show(each.actual)))
		want, wantText := stringOf(each.expected)
		if got, gotText := stringOf(each.actual); wantText && gotText {
			line += firstDifference(want, got)
		}
		lines = append(lines, line)
	}
	if more := len(found) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more differences", more))
	}
	return lines
}

// A counterpart is the two values at one path. Either may be absent.
type counterpart struct {
	path             string
	expected, actual json.RawMessage
}

// differences lists the innermost places where two values differ. Array elements count from 0, as with OFFSET.
func differences(path string, expected, actual json.RawMessage) (found []counterpart) {
	if bytes.Equal(expected, actual) {
		return nil
	}
	if a, b := objectOf(expected), objectOf(actual); a != nil && b != nil {
		for _, pair := range matchMembers(a, b) {
			found = append(found, differences(strings.TrimPrefix(path+"."+pair.path, "."), pair.expected, pair.actual)...)
		}
		return found
	}
	if a, b := arrayOf(expected), arrayOf(actual); a != nil && b != nil && len(a) == len(b) {
		for i := range a {
			found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), a[i], b[i])...)
		}
		return found
	}
	return []counterpart{{path, expected, actual}}
}

// matchMembers pairs the members of two objects by name, and those with the same name in their order.
func matchMembers(expected, actual object) (pairs []counterpart) {
	actual = slices.Clone(actual)
	for _, m := range expected {
		pair := counterpart{path: showName(m.name), expected: m.value}
		if i := slices.IndexFunc(actual, func(other member) bool { return other.name == m.name }); i >= 0 {
			pair.actual = actual[i].value
			actual = slices.Delete(actual, i, i+1)
		}
		pairs = append(pairs, pair)
	}
	for _, m := range actual {
		pairs = append(pairs, counterpart{path: showName(m.name), actual: m.value})
	}
	return pairs
}
