package scaffold_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/author/scaffold"
	"github.com/bqproof/bqproof/internal/judge/order"
	"github.com/bqproof/bqproof/internal/run/pipeline"
	"github.com/bqproof/bqproof/internal/run/report"
	"github.com/bqproof/bqproof/internal/run/runner"
)

const shop = `
CREATE TABLE shop.orders (
  id INT64 NOT NULL, customer_id INT64, status STRING, net NUMERIC, placed_at TIMESTAMP, tags ARRAY<STRING>, PRIMARY KEY (id) NOT ENFORCED);
CREATE TABLE shop.customers (id INT64 NOT NULL, name STRING, country STRING, PRIMARY KEY (id) NOT ENFORCED);
CREATE TABLE shop.payments (order_id INT64, amount NUMERIC);
CREATE TABLE shop.history (sk STRING NOT NULL, id INT64, name STRING);
CREATE TABLE shop.totals (customer_id INT64 NOT NULL, net NUMERIC, PRIMARY KEY (customer_id) NOT ENFORCED);`

// project writes the shop's project with some more files, and returns its folder.
func project(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	write(t, folder, "bqproof.yaml", "sources: [shop.sql]\n")
	write(t, folder, "shop.sql", shop)
	for name, text := range files {
		write(t, folder, name, text)
	}
	return folder
}

func write(t *testing.T, folder, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func diff(t *testing.T, old, changed string) (*scaffold.Comparison, string) {
	t.Helper()
	folder := project(t, map[string]string{"old.sql": old, "new.sql": changed})
	version := func(name string) scaffold.Version {
		return scaffold.Version{Name: name, Path: filepath.Join(folder, name)}
	}
	c, err := scaffold.Diff(t.Context(), version("old.sql"), version("new.sql"), filepath.Join(folder, "t.test.yaml"), scaffold.Options{})
	if err != nil || c.Doubts != nil {
		t.Fatalf("cannot judge: %v %v", err, c)
	}
	return c, folder
}

func run(t *testing.T, folder, text string) report.Totals {
	t.Helper()
	loaded, err := suite.LoadBytes(filepath.Join(folder, "t.test.yaml"), []byte(text), suite.Options{})
	if err != nil {
		t.Fatalf("%v, in\n%s", err, text)
	}
	program, err := pipeline.Generate([]*suite.Suite{loaded}, pipeline.Options{})
	if err != nil {
		t.Fatalf("%v, in\n%s", err, text)
	}
	verdicts, err := order.Run(t.Context(), runner.Local{}, program)
	if err != nil {
		t.Fatal(err)
	}
	return verdicts.Totals
}

// Each trap is some SQL, a rewrite that looks right, and one that is.
var traps = map[string]struct{ old, wrong, right string }{
	"NOT IN with a NULL": {
		"SELECT name FROM shop.customers c WHERE NOT EXISTS (SELECT 1 FROM shop.orders o WHERE o.customer_id = c.id)",
		"SELECT name FROM shop.customers WHERE id NOT IN (SELECT customer_id FROM shop.orders)",
		"SELECT name FROM shop.customers c LEFT JOIN shop.orders o ON o.customer_id = c.id WHERE o.id IS NULL",
	},
	"a filter that undoes a LEFT JOIN": {
		"SELECT name, o.id FROM shop.customers c LEFT JOIN (SELECT * FROM shop.orders WHERE status = 'paid') o ON o.customer_id = c.id",
		"SELECT name, o.id FROM shop.customers c LEFT JOIN shop.orders o ON o.customer_id = c.id WHERE status = 'paid' OR o.id IS NULL",
		"SELECT name, o.id FROM shop.customers c LEFT JOIN shop.orders o ON o.customer_id = c.id AND status = 'paid'",
	},
	"a join that multiplies rows": {
		"SELECT SUM(net) AS net FROM shop.orders WHERE id IN (SELECT order_id FROM shop.payments)",
		"SELECT SUM(net) AS net FROM shop.orders JOIN shop.payments ON id = order_id",
		"SELECT SUM(net) AS net FROM shop.orders JOIN (SELECT DISTINCT order_id FROM shop.payments) ON id = order_id",
	},
	"a join on a key multiplies none": {
		"SELECT net FROM shop.orders WHERE customer_id IN (SELECT id FROM shop.customers)",
		"SELECT DISTINCT net FROM shop.orders o JOIN shop.customers c ON c.id = customer_id",
		"SELECT net FROM shop.orders o JOIN shop.customers c ON c.id = customer_id",
	},
	"UNION against UNION ALL": {
		"SELECT customer_id AS id FROM shop.orders UNION DISTINCT SELECT id FROM shop.customers",
		"SELECT DISTINCT customer_id AS id FROM shop.orders UNION ALL SELECT id FROM shop.customers",
		"SELECT id FROM (SELECT id FROM shop.customers UNION ALL SELECT customer_id FROM shop.orders) GROUP BY id ORDER BY id DESC",
	},
	"the last day of a month": {
		"SELECT id FROM shop.orders WHERE DATE(placed_at) BETWEEN '2023-03-01' AND '2023-03-31'",
		"SELECT id FROM shop.orders WHERE placed_at BETWEEN '2023-03-01' AND '2023-03-31'",
		"SELECT id FROM shop.orders WHERE placed_at >= '2023-03-01' AND placed_at < '2023-04-01'",
	},
	"a week back from today": {
		"SELECT id FROM shop.orders WHERE DATE(placed_at) > CURRENT_DATE() - 7",
		"SELECT id FROM shop.orders WHERE DATE_DIFF(CURRENT_DATE(), DATE(placed_at), DAY) <= 7",
		"SELECT id FROM shop.orders WHERE DATE_DIFF(CURRENT_DATE(), DATE(placed_at), DAY) < 7",
	},
	"an empty array": {
		"SELECT id, (SELECT COUNT(*) FROM UNNEST(tags)) AS n FROM shop.orders",
		"SELECT id, COUNT(*) AS n FROM shop.orders, UNNEST(tags) GROUP BY id",
		"SELECT id, ARRAY_LENGTH(tags) AS n FROM shop.orders",
	},
	"a tie in a window": {
		"SELECT id FROM shop.orders QUALIFY net = MAX(net) OVER (PARTITION BY customer_id)",
		"SELECT id FROM shop.orders WHERE net IS NOT NULL QUALIFY ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY net DESC, id) = 1",
		"SELECT id FROM shop.orders WHERE net IS NOT NULL QUALIFY RANK() OVER (PARTITION BY customer_id ORDER BY net DESC) = 1",
	},
	"an order that was promised": {
		"SELECT id FROM shop.orders ORDER BY net, id",
		"SELECT id FROM shop.orders ORDER BY net NULLS LAST, id",
		"SELECT id FROM shop.orders ORDER BY net NULLS FIRST, 1",
	},
	"a MERGE that keeps stale rows": {
		"DELETE shop.totals WHERE TRUE; INSERT shop.totals SELECT customer_id, SUM(net) FROM shop.orders WHERE customer_id > 0 GROUP BY 1",
		mergeTotals,
		mergeTotals + " WHEN NOT MATCHED BY SOURCE THEN DELETE",
	},
	"a function whose parameters are renamed": {
		"CREATE FUNCTION lib.top(x INT64, y INT64) AS (GREATEST(x, y))",
		"CREATE FUNCTION lib.top(a INT64, b INT64) AS (IF(a > b, a, b))",
		"CREATE FUNCTION lib.top(y ANY TYPE, x ANY TYPE) AS (CASE WHEN y > x THEN y WHEN y <= x THEN x END)",
	},
	"a key that is made for each new row": {
		"INSERT shop.history (sk, id, name) SELECT GENERATE_UUID(), id, LOWER(name) FROM shop.customers",
		"INSERT shop.history (sk, id, name) SELECT GENERATE_UUID(), id, UPPER(name) FROM shop.customers",
		"INSERT shop.history (id, name, sk) SELECT id, LOWER(name), GENERATE_UUID() FROM shop.customers",
	},
	"a key that an update must keep": {
		fmt.Sprintf(mergeHistory, "name = c.name"),
		fmt.Sprintf(mergeHistory, "name = c.name, sk = GENERATE_UUID()"),
		fmt.Sprintf(mergeHistory, "name = c.name, sk = h.sk"),
	},
	"a key that a procedure makes": {
		"CREATE PROCEDURE lib.enrol(n INT64) BEGIN INSERT shop.history (sk, id) VALUES (GENERATE_UUID(), n * 2); END",
		"CREATE PROCEDURE lib.enrol(n INT64) BEGIN INSERT shop.history (sk, id) VALUES (GENERATE_UUID(), n + 2); END",
		"CREATE PROCEDURE lib.enrol(n INT64) BEGIN INSERT shop.history (sk, id) VALUES (GENERATE_UUID(), n + n); END",
	},
	"a key that only some rows of a result get": {
		"SELECT id, IF(net = 77, GENERATE_UUID(), status) AS k, IF(net = 77, 1, 0) AS n FROM shop.orders",
		"SELECT id, IF(net = 77, GENERATE_UUID(), status) AS k, IF(net = 77, 2, 0) AS n FROM shop.orders",
		"SELECT id, IF(net = 77, GENERATE_UUID(), status) AS k, CASE net WHEN 77 THEN 1 ELSE 0 END AS n FROM shop.orders",
	},
	"tables without a schema": {
		"SELECT page FROM web.visits WHERE NOT (seconds < 10 OR robot)",
		"SELECT page FROM web.visits WHERE seconds >= 10 AND robot IS NOT TRUE",
		"SELECT page FROM web.visits WHERE seconds >= 10 AND NOT robot",
	},
}

const mergeTotals = `MERGE shop.totals t USING (SELECT customer_id, SUM(net) AS net FROM shop.orders WHERE customer_id > 0 GROUP BY 1) s
ON s.customer_id = t.customer_id WHEN MATCHED THEN UPDATE SET net = s.net WHEN NOT MATCHED THEN INSERT ROW`

const mergeHistory = `MERGE shop.history h USING shop.customers c ON h.id = c.id WHEN MATCHED THEN UPDATE SET %s
WHEN NOT MATCHED THEN INSERT (sk, id, name) VALUES (GENERATE_UUID(), c.id, c.name)`

// expectDifference checks that the suite for two versions fails on the new one, and passes on the old.
func expectDifference(t *testing.T, old, changed string) {
	t.Helper()
	found, folder := diff(t, old, changed)
	if found.Differences == nil {
		t.Fatal(found.Remarks(true))
	}
	cases := len(found.Differences)
	if totals := run(t, folder, found.Suite); totals != (report.Totals{Failed: cases}) {
		t.Errorf("%s on the new version, for\n%s", totals, found.Suite)
	}
	write(t, folder, "new.sql", old)
	if totals := run(t, folder, found.Suite); totals != (report.Totals{Passed: cases}) {
		t.Errorf("%s on the old version, for\n%s", totals, found.Suite)
	}
}

// expectDifferences takes pairs of expressions, for a place in some SQL.
func expectDifferences(t *testing.T, sql string, pairs [][2]string) {
	t.Helper()
	for _, pair := range pairs {
		t.Run(pair[0]+" against "+pair[1], func(t *testing.T) {
			t.Parallel()
			expectDifference(t, fmt.Sprintf(sql, pair[0]), fmt.Sprintf(sql, pair[1]))
		})
	}
}

func TestDiffFindsWhatOnlySomeTimesShow(t *testing.T) {
	const today = "CURRENT_DATE()"
	start := func(part string) string { return "DATE_TRUNC(CURRENT_DATE(), " + part + ")" }
	ago := func(span string) string { return "DATE_SUB(CURRENT_DATE(), INTERVAL " + span + ")" }
	in := func(zone string) string { return "CURRENT_DATE('" + zone + "')" }
	pairs := [][2]string{
		{start("MONTH"), start("YEAR")}, {start("MONTH"), start("QUARTER")}, {start("YEAR"), start("ISOYEAR")},
		{start("YEAR"), today}, {start("MONTH"), "CURRENT_DATE"}, {start("MONTH"), start("WEEK(MONDAY)")},
		{ago("1 MONTH"), ago("31 DAY")}, {ago("1 MONTH"), ago("30 DAY")}, {ago("1 YEAR"), ago("365 DAY")}, {ago("1 YEAR"), ago("366 DAY")},
		{today, in("America/New_York")}, {today, in("Asia/Tokyo")}, {today, in("Europe/London")}, {in("America/New_York"), in("-05:00")},
		{today + " - IF(EXTRACT(DAYOFWEEK FROM CURRENT_DATE()) = 2, 3, 1)", today + " - 1"},
		{"DATE_TRUNC(DATE '{{ ds }}', MONTH)", "DATE '{{ ds }}'"},
		{"DATE_SUB(DATE '{{ ds }}', INTERVAL 1 MONTH)", "DATE '{{ macros.ds_add(ds, -30) }}'"},
	}
	expectDifferences(t, "SELECT %s AS d", pairs)
	onRows := [][2]string{{start("YEAR"), today}, {today, in("America/New_York")}, {"DATE_TRUNC(DATE '{{ ds }}', MONTH)", "'{{ ds }}'"}}
	expectDifferences(t, "SELECT id FROM shop.orders WHERE DATE(placed_at) = %s", onRows)
	expectDifferences(t, "DELETE shop.orders WHERE DATE(placed_at) < %s", onRows)
}

func TestDiffGivesEachDefinitionItsOwnTime(t *testing.T) {
	const views = "CREATE VIEW lib.a AS SELECT CURRENT_DATE('%s') AS d; CREATE VIEW lib.b AS SELECT CURRENT_DATE('%s') AS d"
	old, changed := fmt.Sprintf(views, "UTC", "UTC"), fmt.Sprintf(views, "America/New_York", "Asia/Tokyo")
	expectDifference(t, old, changed)
	if found, _ := diff(t, old, changed); len(found.Differences) != 2 {
		t.Error(found.Remarks(true))
	}
}

func TestDiffRendersDefinitionsAtOneTime(t *testing.T) {
	const views = "CREATE VIEW lib.a AS SELECT '{{ %s }}' AS d; CREATE VIEW lib.b AS SELECT '{{ %s }}' AS d"
	old := fmt.Sprintf(views, "macros.ds_add(ds, -30)", "ds")
	expectDifference(t, old, fmt.Sprintf(views, "logical_date.subtract(months=1) | ds", "yesterday_ds"))
}

func TestDiffCoversWhatOnlySomeTimesReach(t *testing.T) {
	const sql = "SELECT id FROM shop.orders WHERE EXTRACT(DAYOFWEEK FROM CURRENT_DATE()) "
	found, _ := diff(t, sql+"= 7", sql+"> 6")
	if remarks := found.Remarks(true); found.Differences != nil || strings.Contains(remarks, "found no input") {
		t.Error(remarks)
	}
}

func TestDiffFindsTextThatIsNoLongerTidied(t *testing.T) {
	expectDifferences(t, "SELECT o.id FROM shop.orders o JOIN shop.customers c ON c.id = customer_id WHERE net > 5 AND %s", [][2]string{
		{"LOWER(status) = 'paid'", "status = 'paid'"},
		{"status = 'PAID'", "UPPER(status) = 'PAID'"},
		{"TRIM(status) = 'paid'", "status = 'paid'"},
		{"TRIM(status) = 'paid'", "LTRIM(status) = 'paid'"},
		{"LTRIM(status, '0') = '42'", "status = '42'"},
		{"REPLACE(status, '-', '') = 'paid'", "status = 'paid'"},
		{"LOWER(TRIM(status)) = 'paid'", "LOWER(status) = 'paid'"},
		{"LOWER(TRIM(status)) = 'paid'", "TRIM(status) = 'paid'"},
		{"LOWER(status) != 'void'", "status != 'void'"},
		{"LOWER(status) NOT IN ('void', 'lost')", "status NOT IN ('void', 'lost')"},
		{"LOWER(status) LIKE '%paid'", "status LIKE '%paid'"},
		{"LOWER(JSON_VALUE(status, '$.state')) = 'paid'", "JSON_VALUE(status, '$.state') = 'paid'"},
		{"UPPER(status) = UPPER(name)", "status = name"},
		{"REGEXP_CONTAINS(status, '(?i)^paid$')", "status = 'paid'"},
	})
	expectDifferences(t, "SELECT COUNT(DISTINCT %s) FROM shop.orders", [][2]string{{"LOWER(status)", "status"}, {"TRIM(status)", "status"}})
}

func TestDiffFindsEachTrapAndNotItsRewrite(t *testing.T) {
	for name, trap := range traps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			found, folder := diff(t, trap.old, trap.wrong)
			if len(found.Differences) != 1 {
				t.Fatalf("the trap gives %s", found.Remarks(true))
			}
			printed := found.Remarks(false) + found.Suite
			if totals := run(t, folder, printed); totals != (report.Totals{Failed: 1}) {
				t.Errorf("%s on the wrong rewrite, for\n%s", totals, printed)
			}
			write(t, folder, "new.sql", trap.right)
			if totals := run(t, folder, printed); totals != (report.Totals{Passed: 1}) {
				t.Errorf("%s on the right rewrite, for\n%s", totals, printed)
			}
			if found, _ := diff(t, trap.old, trap.right); found.Differences != nil {
				t.Errorf("the right rewrite gives\n%s", found.Remarks(true))
			}
		})
	}
}

func TestDiffNamesChangesThatRowsDoNotShow(t *testing.T) {
	const orders = " FROM shop.orders"
	for _, c := range []struct{ old, changed, want string }{
		{"SELECT id, net" + orders, "SELECT id, CAST(net AS BIGNUMERIC) AS net" + orders, "net was NUMERIC, and is now BIGNUMERIC"},
		{"SELECT id, net" + orders, "SELECT id" + orders, "the column net is gone"},
		{"SELECT id" + orders, "SELECT id, NULL AS spare" + orders, "the column spare is new"},
		{"SELECT id, net" + orders, "SELECT net, id" + orders, "the columns now come in the order net and id"},
		{"SELECT id" + orders, "SELECT id AS ID" + orders, "the column id is now spelled ID"},
		{"SELECT id" + orders + " ORDER BY id", "SELECT id" + orders, "the rows are no longer sorted"},
		{"SELECT id, RAND() AS r" + orders, "SELECT id, 0.5 AS r" + orders, "the column r no longer changes from run to run"},
		{"UPDATE shop.history SET sk = GENERATE_UUID() WHERE TRUE", "UPDATE shop.history SET sk = '' WHERE TRUE", "sk of shop.history no"},
		{"DELETE shop.totals WHERE TRUE", "DELETE shop.totals WHERE TRUE; DELETE shop.payments WHERE TRUE", "shop.payments is now written"},
		{"CREATE FUNCTION lib.f(x INT64) AS (x)", "CREATE FUNCTION lib.f(x NUMERIC) AS (x)", "it took (INT64), and now takes (NUMERIC)"},
		{"CREATE FUNCTION lib.f(x INT64) AS (x)", "CREATE FUNCTION lib.f(x INT64) RETURNS NUMERIC AS (x)", "was INT64, and is now NUMERIC"},
		{"CREATE VIEW lib.a AS SELECT 1 AS n; CREATE VIEW lib.b AS SELECT 2 AS n", "CREATE VIEW lib.a AS SELECT 1 AS n", "lib.b is no"},
		{"SELECT net / id AS r" + orders, "SELECT SAFE_DIVIDE(net, id) AS r" + orders, "division by zero"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			if found, _ := diff(t, c.old, c.changed); found.Differences == nil || !strings.Contains(found.Remarks(false), c.want) {
				t.Errorf("it says\n%s", found.Remarks(false))
			}
		})
	}
}

func TestDiffSetsAsideWhatTheOldVersionDoesNotPromise(t *testing.T) {
	found, _ := diff(t, "SELECT id FROM shop.orders LIMIT 1", "SELECT id FROM shop.orders ORDER BY id DESC LIMIT 1")
	if found.Differences != nil || !strings.Contains(found.Remarks(false), "It set aside inputs on which old.sql leans on an order") {
		t.Errorf("it says\n%s", found.Remarks(false))
	}
}
