package layout

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/bqproof/bqproof/internal/sqlerr"
	"github.com/bqproof/bqproof/internal/value"
	"github.com/bqproof/bqproof/templates"
)

// analysisErrors matches BigQuery's errors for SQL that never ran, which quote it and so could hold any expected text.
const analysisErrors = `Syntax error: |Unrecognized name: |Function not found: |Table not found: |Not found: (Table|Dataset|Function) |No matching signature for `

var functions = template.FuncMap{
	"string": value.QuoteString,
	"path":   value.QuotePath,
	// comment makes text safe on one line after "--".
	"comment": func(text string) string {
		if !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
			return text
		}
		return strconv.Quote(text)
	},
	"longestMessage":    func() int { return longestMessage },
	"neverExpected":     func() string { return sqlerr.LocalPattern + "|" + analysisErrors },
	"unsupportedPrefix": func() string { return sqlerr.UnsupportedPrefix },
}

// load parses the layout, then any overrides, then the fixed templates, so that those always win.
func load(overrides fs.FS) (*template.Template, error) {
	set := template.New("").Option("missingkey=error").Funcs(sprig.HermeticTxtFuncMap()).Funcs(functions)
	if _, err := set.ParseFS(templates.Files, "*.tmpl"); err != nil {
		return nil, err
	}
	if overrides != nil {
		if err := override(set, overrides); err != nil {
			return nil, err
		}
	}
	return set.ParseFS(templates.Files, "fixed/*.tmpl")
}

func override(set *template.Template, overrides fs.FS) error {
	known, _ := fs.Glob(templates.Files, "*.tmpl") // the pattern is valid
	given, _ := fs.Glob(overrides, "*.tmpl")
	if len(given) == 0 {
		return fmt.Errorf("the templates folder has none of %s", strings.Join(known, ", "))
	}
	for _, name := range given {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s is not a template that can be overridden; those are %s", name, strings.Join(known, ", "))
		}
	}
	_, err := set.ParseFS(overrides, given...)
	return err
}
