package dialect

import "testing"

func TestACallerServesOtherBodies(t *testing.T) {
	const sql = "SELECT d.f(n), d.outer(n), d.any(n) FROM d.t, UNNEST(ARRAY<INT64>[1])"
	for definition, serves := range map[string]bool{
		"(n INT64) AS (n - 1)":                              true,
		"(n INT64) AS (n / 2)":                              false,
		"(n FLOAT64) AS (1)":                                false,
		"(n ANY TYPE) AS (n - 1)":                           false,
		"(n INT64) AS ((SELECT COUNT(*) FROM d.t))":         false,
		"(n INT64) RETURNS INT64 LANGUAGE js AS 'return 1'": false,
	} {
		scopeOf := func(definition string) Scope {
			return Scope{Catalog: catalogOf(t, "CREATE TABLE d.t (n INT64)", "CREATE FUNCTION d.f"+definition,
				"CREATE FUNCTION d.outer(n INT64) AS (d.f(n))", "CREATE FUNCTION d.any(n ANY TYPE) AS (d.f(n))")}
		}
		before, after := scopeOf("(n INT64) AS (n + 1)"), scopeOf(definition)
		latestWorkspace = nil
		if _, err := Describe(sql, before); err != nil {
			t.Fatal(err)
		}
		known, _ := analyze(&analysis{text: sql, scope: after}, func(a *analysis) *template {
			found, _ := a.known(a.templateKey(sql, false))
			return found
		})
		if (known != nil) != serves {
			t.Errorf("%s: the first analysis served: %t", definition, known != nil)
		}
		holdToPlain(t, sql, after)
	}
}
