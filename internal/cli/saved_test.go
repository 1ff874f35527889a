package cli

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// savedProject has one file of each kind that is read. Its one case passes only if each is read right.
var savedProject = map[string]string{
	"bqproof.yaml": "vars: {who: Zoë}\nsources: [f.sql]\nlibraries: {'gs://b/l.js': l.js}\n",
	"A.TEST.YAML": `cases:
  - name: café
    file: q.SQL.TMPL
    given:
      d.a: {file: a.CSV, schema: schema.json}
      d.b: {file: b.jsonl}
      d.c: {file: c.yaml}
    expect: {file: want.tsv}
`,
	"q.SQL.TMPL":      "-- é\nSELECT n, day, '{{ .who }}' || d.f() || s || t || '''\n''' AS text\nFROM d.a, d.b, d.c\n",
	"f.sql":           "-- é\nCREATE FUNCTION d.f() RETURNS STRING LANGUAGE js\nOPTIONS (library = ['gs://b/l.js']) AS 'return f()';\n",
	"l.js":            "// é\nconst f = () => `ü\n`;\n",
	"schema.json":     "[{\"name\": \"n\", \"type\": \"NUMERIC\"},\n{\"name\": \"day\", \"type\": \"DATE\"}]\n",
	"a.CSV":           "Sales in March\n\nN;Day\n1.234,5;25.03.2024\n\n",
	"b.jsonl":         "{\"s\": \"ß\"}\n",
	"c.yaml":          "- t: |\n    ñ\n",
	"want.tsv":        "n\tday\ttext\n1234.5\t2024-03-25\t\"Zoëü\nßñ\n\n\"\n",
	"header.sql.tmpl": "-- é\n-- ü\n",
}

func TestEveryFileAsPeopleSaveIt(t *testing.T) {
	for form, saved := range map[string]struct {
		lineEnd string
		encode  func(string) (string, error)
	}{
		"plain":      {"\n", unicode.UTF8.NewEncoder().String},
		"old Mac":    {"\r", unicode.UTF8.NewEncoder().String},
		"Notepad":    {"\r\n", unicode.UTF8BOM.NewEncoder().String},
		"PowerShell": {"\r\n", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String},
	} {
		t.Run(form, func(t *testing.T) {
			t.Chdir(t.TempDir())
			save := func(text string) string {
				encoded, _ := saved.encode(strings.ReplaceAll(text, "\n", saved.lineEnd))
				return encoded
			}
			for name, text := range savedProject {
				if err := os.WriteFile(name, []byte(save(text)), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if got := bqproof("run", "."); got.status != exitGreen {
				t.Errorf("run gives %+v", got)
			}
			if err := os.Mkdir("layout", 0o700); err != nil || os.Rename("header.sql.tmpl", "layout/header.sql.tmpl") != nil {
				t.Fatal("cannot move the template", err)
			}
			if got := bqproof("gen", ".", "--templates=layout"); !strings.HasPrefix(got.stdout, "#standardSQL\n-- é\n-- ü\n") {
				t.Errorf("gen gives %.100q and %s", got.stdout, got.stderr)
			}
			var output strings.Builder
			Main([]string{"query", "--format=json"}, strings.NewReader(save("-- é\nSELECT '''ü\n''' AS s")), &output, &output)
			if !strings.Contains(output.String(), `{"s":"ü\n"}`) {
				t.Errorf("query gives %s", &output)
			}
		})
	}
}
