package dialect

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bqproof/bqproof/internal/sql/value"
)

func TestUnionsMatchThePlainAnalysis(t *testing.T) {
	scope := Scope{
		Catalog:    catalogOf(t, "CREATE TABLE d.t (n INT64)", "CREATE FUNCTION d.f(x ANY TYPE) AS (x + x)"),
		Parameters: []value.Field{{Name: "low", Type: value.Int64Type}},
	}
	const sum = "(SELECT SUM(n) FROM UNNEST(ARRAY<INT64>[ROWS]) AS n)"
	usual := []string{
		"SELECT ID AS id, " + sum + " AS v",
		"SELECT ID AS id, d.f(" + sum + ") + @low AS other",
		"SELECT ID AS id, (WITH t AS (SELECT * FROM UNNEST(/*bqproof:rows*/ARRAY<INT64>[ROWS]) AS n) " +
			"SELECT COUNT/*bqproof:mark 3*/(*) FROM t, t AS u) AS v",
		"SELECT ID AS id, n AS v FROM UNNEST(ARRAY<INT64>[ROWS]) AS n GROUP BY 1, 2",
		"SELECT ID AS id, (SELECT COUNT(*) FROM UNNEST(ARRAY<JSON>[JSON 'ID'])) AS v",
		"SELECT ID AS id, (SELECT COUNT(*) FROM UNNEST(ARRAY<DATE>['2024-01-01'])) AS v",
	}
	odd := []string{
		"SELECT 1.5 AS id, NULL AS v", "SELECT NULL AS id, NULL AS v", "SELECT ID AS id", "SELECT ID AS id, n FROM d.t",
		"SELECT ID AS id, nothing", "SELECT ID AS id, 1 AS v LIMIT 1", "SELECT ID AS id, 1 AS v |> WHERE FALSE",
		"SELECT 1 AS id, 1 AS v UNION DISTINCT SELECT 1, 1", "SELECT 1 AS id, 2 AS v FULL", "BY NAME SELECT 1 AS v, 2 AS id",
		"SELECT AS STRUCT 1 AS id, 2 AS v", "SELECT/*bqproof:mark 1*/ 1 AS id, 2 AS v", "SELECT 1 AS id, 2 AS id", "SELECT 1, 2", "",
		"SELECT 99999999999999999999 AS id, 1 AS v", "SELECT 0x10 AS id, 1 AS v", "(SELECT 1 AS id, 2 AS v)", "SELECT 1 AS id, 2 AS v;",
	}
	heads := []string{"SELECT SUM(id + v)", "SELECT id, v", "SELECT *", "SELECT v, id, v AS w", "SELECT 1 IS DISTINCT", "SELECT v"}
	random, short := rand.New(rand.NewPCG(1, 2)), 0
	for range 200 {
		inputs := make([]string, 2+random.IntN(3))
		for i := range inputs {
			from := [][]string{usual, odd}[random.IntN(8)/7]
			rows := []string{"", "1", "2, NULL", "3, 4, 5", "6, 7", "0x8"}[random.IntN(6)]
			inputs[i] = strings.NewReplacer("ID", fmt.Sprint(random.IntN(100)), "ROWS", rows).Replace(from[random.IntN(len(from))])
		}
		if holdToPlain(t, heads[random.IntN(len(heads))]+" FROM ("+strings.Join(inputs, " UNION ALL ")+")", scope) {
			short++
		}
	}
	if short < 80 {
		t.Errorf("only %d took a shortcut", short)
	}
	const collated = "SELECT COLLATE(s, 'und:ci') AS s FROM UNNEST(ARRAY<STRING>['a']) AS s"
	holdToPlain(t, "SELECT COUNT(DISTINCT s) FROM ("+collated+" UNION ALL "+collated+")", scope)
}

// Each template has the holes QUERY and VALUE, which others fill, and ROWS, for an array of rows.
var (
	queryForms = []string{
		"SELECT n FROM ROWS", "SELECT n FROM t", "SELECT n FROM T AS x JOIN t USING (n)", "SELECT n FROM d.t", "SELECT n FROM u",
		"SELECT n + v AS n FROM ROWS", "SELECT v AS n", "SELECT NULL AS n", "SELECT n FROM (QUERY) AS q", "SELECT q.n FROM (QUERY) q, ROWS",
		"WITH t AS (QUERY) QUERY", "WITH t AS (QUERY) QUERY", "WITH t AS (SELECT n FROM ROWS), u AS (QUERY) QUERY",
		"WITH t AS (SELECT n, n AS m FROM ROWS) SELECT m AS n FROM (QUERY), t WHERE FALSE", "WITH t AS (QUERY) (QUERY)",
		"QUERY UNION ALL QUERY", "SELECT n FROM (QUERY) ORDER BY n LIMIT 1", "SELECT n FROM (SELECT n FROM ROWS ORDER BY n)",
		"SELECT VALUE AS n", "SELECT VALUE + VALUE AS n", "SELECT n FROM UNNEST(ARRAY(QUERY)) AS n", "SELECT MAX(n) AS n FROM (QUERY)",
		"SELECT n FROM /*bqproof:table*/(QUERY)", "SELECT n FROM (SELECT/*bqproof:mark 4*/ n FROM ROWS WHERE /*bqproof:mark 5*/n > 0)",
	}
	// These give a name another meaning than it has alone, or are refused for what is around a query or in it.
	oddQueryForms = []string{
		"SELECT VALUE AS n FROM (SELECT 1 AS v)", "SELECT n FROM (SELECT 1 AS v), UNNEST(ARRAY(QUERY)) AS n",
		"SELECT 1 AS v |> SELECT VALUE AS n", "SELECT 1 AS v ORDER BY VALUE", "SELECT WITH(v AS 1, VALUE) AS n",
		"SELECT 1 IS DISTINCT FROM (QUERY) AS n FROM (SELECT 1 AS v)", "SELECT 1 IN (VALUE) AS n", "SELECT EXISTS(QUERY) AS n",
		"SELECT (SELECT n FROM t WHERE n = o.n LIMIT 1) AS n FROM ROWS, (SELECT 1 AS n) AS o",
		"SELECT a.n FROM (QUERY) a FULL JOIN d.t b ON a.n < b.n", "SELECT n FROM t TABLESAMPLE SYSTEM (50 PERCENT)",
		"SELECT n FROM (QUERY) TABLESAMPLE SYSTEM (50 PERCENT)", "SELECT n FROM t FOR SYSTEM_TIME AS OF CURRENT_TIMESTAMP()",
		"SELECT n FROM (SELECT * FROM d.parted, ROWS) WHERE day = '2024-01-01'", "SELECT d.count() AS n FROM t",
		"WITH RECURSIVE t AS (QUERY) QUERY", "WITH t AS (QUERY), T AS (QUERY) QUERY", "WITH `t` AS (QUERY) QUERY",
		"WITH all AS (QUERY) QUERY", "WITH t AS (QUERY), QUERY", "SELECT AS STRUCT n FROM ROWS", "SELECT AS value n FROM ROWS",
		"SELECT n, n FROM ROWS", "SELECT n, 1 FROM ROWS", "QUERY;", "SELECT n FROM (QUERY", "SELECT n FROM bqproof_piece_0",
		"SELECT LENGTH(s) AS n FROM (SELECT COLLATE('a', 'und:ci') AS s FROM ROWS) GROUP BY s",
	}
	valueForms = []string{
		"v", "(QUERY)", "ABS((QUERY))", "ARRAY_LENGTH(ARRAY(QUERY))", "ARRAY/*bqproof:any order*/(QUERY)[0]",
		"ARRAY(WITH t AS (QUERY) SELECT AS STRUCT n FROM t ORDER BY n)[0].n", "STRUCT(1 AS v, (QUERY) AS n).n",
	}
	hole = regexp.MustCompile(`QUERY|VALUE|ROWS`)
)

func fillHoles(random *rand.Rand, text string, depth int) string {
	pick := func(forms []string) string { return forms[random.IntN(len(forms))] }
	return hole.ReplaceAllStringFunc(text, func(name string) string {
		switch {
		case name == "ROWS":
			return fmt.Sprintf("UNNEST(ARRAY<STRUCT<n INT64>>[STRUCT(%d)])", random.IntN(9))
		case name == "VALUE":
			return fillHoles(random, pick(valueForms), depth)
		case depth == 0:
			return fillHoles(random, pick(queryForms[:8]), 0)
		case random.IntN(4) == 0:
			return fillHoles(random, pick(oddQueryForms), depth-1)
		}
		return fillHoles(random, pick(queryForms), depth-1)
	})
}

func TestPiecesMatchThePlainAnalysis(t *testing.T) {
	names := catalogOf(t, "CREATE TABLE d.t (n INT64)", "CREATE TABLE t (n INT64)",
		"CREATE FUNCTION d.count() AS ((SELECT MAX(n) FROM d.t))",
		"CREATE TABLE d.parted (day DATE) PARTITION BY day OPTIONS (require_partition_filter = TRUE)")
	scope := Scope{Catalog: names, Variables: []value.Field{{Name: "v", Type: value.Int64Type}}}
	random, composed := rand.New(rand.NewPCG(3, 4)), 0
	for range 700 {
		sql := fillHoles(random, []string{"QUERY", "WITH t AS (SELECT n FROM ROWS) QUERY"}[random.IntN(2)], 3)
		holdToPlain(t, sql, scope)
		tree, _ := analyze(&analysis{text: sql, scope: scope}, func(a *analysis) any { return a.compose(slices.Collect(tokens(sql))) })
		if tree != nil {
			composed++
		}
	}
	if composed < 200 {
		t.Errorf("only %d were composed", composed)
	}
}

func TestOneAnalysisServesAQueryWithAnyFixtures(t *testing.T) {
	const query = "SELECT a + b AS total, a FROM t ORDER BY a"
	for i, rows := range []string{
		"SELECT a, b FROM UNNEST(ARRAY<STRUCT<a INT64, b INT64>>[(1, 2)])",
		"SELECT a, b FROM UNNEST(ARRAY<INT64>[1]) AS a, UNNEST(ARRAY<INT64>[NULL]) AS b",
	} {
		compared := []string{"a", "total"}[i]
		holdToPlain(t, fmt.Sprintf("SELECT ARRAY(WITH t AS (%s) SELECT r.%s FROM (%s) AS r)", rows, compared, query), Scope{})
	}
	templates := slices.Collect(maps.Values(latestWorkspace.templates))
	if own := slices.DeleteFunc(templates, func(t *template) bool { return !strings.Contains(t.text, query) }); len(own) != 1 {
		t.Errorf("the query was analyzed %d times", len(own))
	}
}
