package dialect

import (
	"fmt"
	"strings"
	"testing"
)

func TestAShapeFollowsItsScope(t *testing.T) {
	const sql = "SELECT d.f(n) AS a, t.c, x, @p FROM UNNEST(ARRAY<INT64>[%d]) AS n, d.t"
	for i, types := range []string{"INT64 INT64 INT64 INT64", "FLOAT64 INT64 INT64 INT64",
		"FLOAT64 STRING INT64 INT64", "FLOAT64 STRING BOOL INT64", "FLOAT64 STRING BOOL DATE"} {
		kinds := strings.Fields(types)
		names := catalogOf(t, "CREATE FUNCTION d.f(n INT64) RETURNS "+kinds[0]+" AS (n)", "CREATE TABLE d.t (c "+kinds[1]+")",
			"CREATE TABLE d.types (x "+kinds[2]+", p "+kinds[3]+")")
		fields := names.tables["d.types"].Row().Fields
		scope := Scope{Catalog: names, Variables: fields[:1], Parameters: fields[1:]}
		for row := range 2 {
			if !holdToPlain(t, fmt.Sprintf(sql, i+row), scope) {
				t.Errorf("%s took no shortcut", types)
			}
		}
	}
}

func TestADescriptionServesTheNextAnalysis(t *testing.T) {
	described := catalogOf(t, "CREATE TABLE d.t (n INT64)", "CREATE FUNCTION d.count() AS ((SELECT COUNT(*) FROM d.t))")
	renamed, retyped := *described.tables["d.t"], catalogOf(t, "CREATE TABLE d.t (n FLOAT64)")
	renamed.Name = "p.d.t"
	alike := catalogOf(t)
	alike.tables["d.t"], alike.routines = &renamed, described.routines
	for sql, serves := range map[string]bool{
		"SELECT n + 1 FROM d.t":                                              true,
		"UPDATE d.t SET n = 1 WHERE n > 2":                                   true,
		"MERGE d.t USING d.t AS s ON FALSE WHEN NOT MATCHED THEN INSERT ROW": true,
		"SELECT d.count() FROM d.t":                                          false,
		"SELECT n, [1, 2] FROM d.t":                                          true,
		"SELECT n, -0.0 FROM d.t":                                            true,
		"SELECT CAST(DATE '2024-02-03' AS DATETIME)":                         false,
		"SELECT n FROM d.t TABLESAMPLE SYSTEM (100 PERCENT)":                 false,
	} {
		if _, err := Describe(sql, Scope{Catalog: described}); err != nil {
			t.Fatal(err)
		}
		if got := holdToPlain(t, sql, Scope{Catalog: alike}); got != serves {
			t.Errorf("%s: the description served: %t", sql, got)
		}
		holdToPlain(t, sql, Scope{Catalog: retyped})
	}
}

func TestConstantsMatchTheAnalyzer(t *testing.T) {
	texts := []string{
		"1", "-1", "1.5", "TRUE", "'a'", `"""a"b\"` + "\n" + `"""`, "'''a\r\nb'''", `'''a\` + "\n'''", `''''''`, `'''a''`,
		`'a\'`, `'a' 'b'`,
		"[]", "[1, 2]", "[1,]", "['a', '''b''']", "[[1]]", "(1, 'a')", "(1, 2)", "(1)", "[(1, 'a'), (2, 'b')]", "([], 1)", "'", "",
	}
	read := 0
	for _, declaration := range []string{"INT64", "STRING", "BOOL", "ARRAY<INT64>", "ARRAY<STRING>", "STRUCT<a INT64, b STRING>",
		"ARRAY<STRUCT<a INT64, b STRING>>", "STRUCT<a ARRAY<STRING>, b INT64>", "STRUCT<a INT64>"} {
		column, err := ParseColumn("c", declaration)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range texts {
			v, ok := readConstant(text, column.Type)
			if !ok {
				continue
			}
			read++
			want := spell(analyze(&analysis{text: text, target: column.Type}, (*analysis).wholeExpression))
			if got := spell(literal(v, column.Type), nil); got != want {
				t.Errorf("%s as %s: got %s, want %s", text, declaration, got, want)
			}
		}
	}
	if read != 13 {
		t.Errorf("read %d without the analyzer", read)
	}
}
