package dialect

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/bqproof/bqproof/internal/sql/syntax"
)

// abridged reports whether the shortcut gave a tree, which must then be the parser's own.
func abridged(t *testing.T, a *abridger, sql string) bool {
	t.Helper()
	got, err := exclusively(func() *syntax.Node { return a.parse(sql) })
	if err != nil {
		t.Fatal(err)
	}
	if got == nil {
		return false
	}
	if want, err := exclusively(func() *syntax.Node { return parse(sql) }); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the tree is not the parser's (%v) for\n%.500s", err, sql)
	}
	return true
}

func TestAbridgedTextsGiveTheParsersTree(t *testing.T) {
	long := strings.Repeat("n", leastPassage)
	fill := strings.NewReplacer("QUERY", "SELECT 1 AS "+long, "TYPE", "ARRAY<STRUCT<"+long+" INT64>>", "LONG", long)
	for text, want := range map[string]bool{
		"QUERY; SELECT 'é'; QUERY; BEGIN QUERY; END":                                       true,
		"CREATE VIEW d.v AS QUERY; SELECT 2 UNION ALL QUERY; -- QUERY;":                    true,
		"WITH a AS (QUERY) SELECT (QUERY), ARRAY(QUERY), 1 IN (QUERY) FROM (QUERY) b":      true,
		"(QUERY) UNION ALL ((QUERY)) ORDER BY 1; (QUERY) |> WHERE TRUE; (QUERY)":           true,
		"SELECT (WITH a AS (QUERY) QUERY LIMIT 1), (WITH a AS (QUERY) QUERY LIMIT 1)":      true,
		"SELECT (QUERY |> WHERE TRUE) FROM (QUERY |> WHERE TRUE) UNPIVOT (a FOR b IN (c))": true,
		"SELECT TYPE[], TYPE[STRUCT(1)], CAST(NULL AS TYPE), ARRAY<STRUCT<a TYPE>>[]":      true,
		`SELECT 'LONG' "LONG\n", DATE '''LONG` + "\n''', r'LONG\\q', b'LONG'":              true,
		"QUERY; QUERY; SELECT FROM":                false,
		"QUERY; SELECT CASE WHEN TRUE THEN QUERY;": false,
		"SELECT f(QUERY), f(QUERY)":                false,
		"SELECT a.TYPE[0], TYPE[]":                 false,
		`SELECT 'LONG\q'`:                          false,
		"SELECT 'LONG\n'":                          false,
		"SELECT 'LONG''LONG'":                      false,
		"SELECT 'LONG":                             false,
		"SELECT (QUERY), (QUERY":                   false,
	} {
		a := &abridger{}
		for range 2 {
			if got := abridged(t, a, fill.Replace(text)); got != want {
				t.Errorf("%q: the shortcut is taken: %t, want %t", text, got, want)
			}
		}
	}
}

func TestAbridgedScripts(t *testing.T) {
	paths, _ := filepath.Glob("../../testing/endtoend/testdata/golden/*.sql")
	if len(paths) == 0 {
		t.Fatal("no scripts")
	}
	a := &abridger{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if !abridged(t, a, string(text)) {
			t.Errorf("%s took no shortcut", path)
		}
	}
}
