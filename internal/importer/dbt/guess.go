package dbt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/lazy"
)

// blankTypes are those to try for a column that has neither a type nor a value, the commonest first.
var blankTypes = []string{"INT64", "STRING", "DATE", "BOOL", "TIMESTAMP", "DATETIME", "TIME", "JSON", "ARRAY<STRING>"}

// mostTrials bounds the analyses that are spent on one test's guesses.
const mostTrials = 300

// A guesser chooses the types of the blank columns of a test's inputs. They are NULL in every row, so their types
// need only let the model be analyzed.
type guesser struct {
	describe func() *suite.Problem
	query    *suite.SQL
	// blank are those that the query names, and that have not been changed on the way to this trial.
	blank  []*suite.Column
	met    map[suite.Pos]bool
	trials int
}

// guess settles the types of the blank columns, and returns the fault that is left in the model, or nil.
func (p *project) guess(model *suite.Model, inputs []*input) *suite.Problem {
	g := &guesser{query: model.Full.Query, met: map[suite.Pos]bool{}}
	g.describe = func() *suite.Problem {
		g.trials++
		_, fault := p.describer.Describe(model, tablesOf(inputs), p.functions())
		return fault
	}
	for _, in := range inputs {
		g.blank = append(g.blank, mentioned(in.blank, g.query.Text)...)
	}
	return g.mend(g.describe())
}

// mend changes one column at a time, and goes on from each change that puts another fault in the place of this one.
// It keeps the changes if they leave no fault, or only a missing name. Otherwise it returns the fault that it was given.
func (g *guesser) mend(fault *suite.Problem) *suite.Problem {
	if isFinal(fault) {
		return fault
	}
	g.met[fault.Pos] = true
	all := g.blank
	defer func() { g.blank = all }()
	for _, column := range g.nearest(fault.Pos) {
		g.blank = slices.DeleteFunc(slices.Clone(all), func(other *suite.Column) bool { return other == column })
		before := column.Type
		for _, column.Type = range blankTypes {
			if column.Type == before || g.trials >= mostTrials {
				continue
			}
			if next := g.describe(); next == nil || !g.met[next.Pos] {
				if left := g.mend(next); isFinal(left) {
					return left
				}
			}
		}
		column.Type = before
	}
	return fault
}

func isFinal(fault *suite.Problem) bool { return fault == nil || fault.Kind != suite.InvalidSQL }

// nearest returns the blank columns, first those that the query names nearest to a place.
func (g *guesser) nearest(pos suite.Pos) []*suite.Column {
	const far = 1 << 30
	distances := map[string]int{}
	for _, span := range word().FindAllStringIndex(g.query.Text, -1) {
		name, lines := strings.ToLower(g.query.Text[span[0]:span[1]]), g.query.At(span[0]).Line-pos.Line
		distances[name] = min(distances[name], max(lines, -lines)-far)
	}
	return slices.SortedStableFunc(slices.Values(g.blank), func(a, b *suite.Column) int {
		return distances[strings.ToLower(a.Name)] - distances[strings.ToLower(b.Name)]
	})
}

var word = lazy.Regexp(`[\pL\pN_]+`)

// mentioned returns the columns whose names are words of some SQL.
func mentioned(columns []*suite.Column, sql string) []*suite.Column {
	words := word().FindAllString(strings.ToLower(sql), -1)
	return slices.DeleteFunc(slices.Clone(columns), func(c *suite.Column) bool { return !slices.Contains(words, strings.ToLower(c.Name)) })
}

// guessHint names the guessed types that can bear on a verdict, or is "".
func guessHint(inputs []*input, sql string) string {
	var tables []string
	for _, in := range inputs {
		var columns []string
		for _, column := range slices.Concat(in.valued, mentioned(in.blank, sql)) {
			columns = append(columns, column.Name+" "+column.Type)
		}
		if columns != nil {
			tables = append(tables, fmt.Sprintf("%s (%s)", in.of.Name, strings.Join(columns, ", ")))
		}
	}
	if tables == nil {
		return ""
	}
	return "These types are guessed: " + strings.Join(tables, "; ") + ". To settle them, " + typeAdvice + "."
}

const typeAdvice = "declare each column with its data_type, or run dbt docs generate for catalog.json"
