package report

import (
	_ "embed"
	"html/template"
	"io"
)

//go:embed page.html
var pageTemplate string

//go:embed coverage.html
var coverageTemplate string

// writeHTML writes one page that needs no other file and runs no script.
func writeHTML(w io.Writer, report *Report, _ Options) error {
	page, err := template.New("page").Funcs(template.FuncMap{"visible": Visible}).Parse(pageTemplate + coverageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, struct {
		*Report
		Suites []suiteVerdicts
	}{report, report.suites()})
}
