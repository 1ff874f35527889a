package suite

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/datafile"
)

// templateSigns are what gives a template away, with the value of templating that it calls for.
var templateSigns = []struct {
	templating string
	pattern    func() *regexp.Regexp
}{
	{Jinja, lazy.Regexp(`\{\{[-+]?\s*[\pL_(]|\{\{[-+]?\s+['"\d\[]|\{#|` +
		`\{%[-+]?\s*(?:if|for|set|include|import|from|macro|call|extends|block|raw|with|do|filter)\b`)},
	{"${NAME}", lazy.Regexp(`\$\{[\pL_][\w.]*(?::-[^{}]*)?\}`)},
	{"@@NAME@@", lazy.Regexp(`@@[\pL_]\w*@@`)},
	{"%(NAME)s", lazy.Regexp(`%\([\pL_]\w*\)s`)},
	// It is not the \p{L} of a regular expression.
	{"{NAME}", lazy.Regexp(`(?:^|[^${pP]|[^\\][pP])\{[\pL_][\w.]*\}`)},
}

// GuessTemplating returns the value of templating that some SQL seems to need. It is nil for SQL that has been rendered or is written
// in place, and for a text without any sign of a template.
func GuessTemplating(sql *SQL) []string {
	if sql == nil || sql.IsRendered() || sql.Pos != FileStart(sql.Pos.File) {
		return nil
	}
	return signsIn(sql.Text)
}

func signsIn(text string) (templating []string) {
	for _, sign := range templateSigns {
		// Single braces beside Jinja's are most likely those of a text that it formats.
		if sign.pattern().MatchString(text) && (sign.templating != "{NAME}" || !slices.Contains(templating, Jinja)) {
			templating = append(templating, sign.templating)
		}
	}
	return templating
}

// TemplatingHint returns what to add to a syntax error in SQL that looks like a template, or "".
func TemplatingHint(sql *SQL) string { return templatingHint("the file", GuessTemplating(sql)) }

// TemplatingHintForName is TemplatingHint for a table's name. A template parses if all of its placeholders are inside backticks.
func TemplatingHintForName(name string) string { return templatingHint("the name", signsIn(name)) }

// unrenderedHint names the first of a suite's SQL files that looks like a template and was not rendered. It is "" if there is none.
func unrenderedHint(s *Suite) string {
	var texts []*SQL
	for _, c := range s.Cases {
		for _, step := range c.Steps {
			texts = append(texts, step.SQL)
		}
	}
	for _, sql := range slices.Concat(texts, s.Sources, SQLOf(s.Models)) {
		if templating := GuessTemplating(sql); templating != nil {
			return templatingHint(sql.Pos.File, templating)
		}
	}
	return ""
}

func templatingHint(subject string, templating []string) string {
	if templating == nil {
		return ""
	}
	key := datafile.WriteYAML(mapping(templatingEntry(templating)), nil, defaultWidth)
	return "; " + subject + " looks like a template, so try " + strings.TrimSpace(key)
}

// airflowValue is a use of one of Airflow's names. In quotes it leaves the SQL valid, and a case would test the wrong text.
var airflowValue = lazy.Regexp(`\{\{-?\s*(?:(?:\w+_)?(?:ds|ts)(?:_nodash\w*)?|(?:logical|execution)_date|data_interval_\w+|` +
	`(?:params|macros|var)\.\w+)\b[^{}]*\}\}`)

// checkRendered refuses a file, which may be nil, that holds such a value although nothing says whether it is a template.
func (d *decoder) checkRendered(sql *SQL, vars bindings) {
	if sql == nil || vars.templatingKey.Value != nil || sql.Pos != FileStart(sql.Pos.File) || !strings.Contains(sql.Text, "{{") ||
		isTemplate(sql.Pos.File) {
		return
	}
	var quoted []int
	for _, place := range airflowValue().FindAllStringIndex(sql.Text, -1) {
		switch before := sql.Text[strings.LastIndexByte(sql.Text[:place[0]], '\n')+1 : place[0]]; {
		case lineComment(before) >= 0:
		case strings.Count(before, "'")%2 == 0 && strings.Count(before, `"`)%2 == 0:
			return // The SQL fails, and its error gives the same advice.
		case quoted == nil:
			quoted = place
		}
	}
	if quoted != nil {
		d.lapses.Addf(sql.At(quoted[0]), "%s is not rendered; write templating: jinja, or templating: [] if it is only text",
			sql.Text[quoted[0]:quoted[1]])
	}
}
