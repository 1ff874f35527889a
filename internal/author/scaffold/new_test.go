package scaffold_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/author/scaffold"
	"github.com/bqproof/bqproof/internal/run/report"
)

func draft(t *testing.T, files map[string]string) (*scaffold.Suite, string) {
	t.Helper()
	folder := project(t, files)
	options := scaffold.Options{Checks: scaffold.ProjectChecks(folder, suite.Options{})}
	drafted, err := scaffold.New(t.Context(), filepath.Join(folder, "q.sql"), filepath.Join(folder, "t.test.yaml"), options)
	if err != nil || drafted.Warnings != nil {
		t.Fatalf("%v, with %+v", err, drafted)
	}
	return drafted, folder
}

// Each has a branch that chance alone would not take, and no dead code.
var guarded = map[string]string{
	"arithmetic":  "SELECT id FROM shop.orders WHERE net * 3 + 7 = 1000",
	"a chain":     "SELECT name FROM shop.customers c JOIN shop.orders o ON customer_id = c.id JOIN shop.payments ON order_id = o.id + 40",
	"a pattern":   `SELECT id FROM shop.orders WHERE REGEXP_CONTAINS(status, r'^[A-Z]{2}-\d{4}$') AND status LIKE 'DE%'`,
	"a format":    "SELECT id FROM shop.orders WHERE EXTRACT(MONTH FROM PARSE_DATE('%d/%m/%Y', status)) = 11",
	"a cast":      "SELECT id FROM shop.orders WHERE SAFE_CAST(SPLIT(status, ':')[SAFE_OFFSET(1)] AS INT64) > 5000",
	"JSON":        "SELECT id FROM shop.orders WHERE JSON_VALUE(status, '$.gift.wrap') = 'gold'",
	"an array":    "SELECT id FROM shop.orders WHERE 'urgent' IN UNNEST(tags) AND ARRAY_LENGTH(tags) = 3",
	"a big group": "SELECT customer_id FROM shop.orders GROUP BY 1 HAVING COUNT(*) >= 100",
	"a window":    "SELECT id FROM shop.orders QUALIFY net - LAG(net) OVER (PARTITION BY customer_id ORDER BY id) = 77",
	"the clock":   "SELECT id FROM shop.orders WHERE TIMESTAMP_DIFF(CURRENT_TIMESTAMP(), placed_at, HOUR) = 300",
	"shards":      "SELECT page FROM `web.visits_*` WHERE _TABLE_SUFFIX BETWEEN '20190301' AND '20190307'",
	"overlapping shards": "SELECT page FROM `web.visits_2019*` WHERE _TABLE_SUFFIX = '0301' " +
		"UNION ALL SELECT page FROM `web.visits_*` WHERE _TABLE_SUFFIX > '2020'",
	"a view": "CREATE VIEW lib.big AS SELECT customer_id FROM shop.orders GROUP BY 1 HAVING SUM(net) BETWEEN 4200 AND 4300",
	"a script": "DECLARE n INT64 DEFAULT (SELECT COUNT(*) FROM shop.orders WHERE status = 'late');" +
		"IF n > 2 THEN DELETE shop.totals WHERE TRUE; END IF",
	"JavaScript": `CREATE TEMP FUNCTION size(s STRING) RETURNS FLOAT64 LANGUAGE js AS 'return JSON.parse(s).box.items.length';
		SELECT id FROM shop.orders WHERE size(status) > 0`,
	"JavaScript that looks up an argument": `CREATE TEMP FUNCTION tag(s STRING, name STRING) RETURNS STRING LANGUAGE js
		AS 'const hit = JSON.parse(s).filter(t => t.name.toLowerCase() == name.toLowerCase()); return hit.length ? hit[0].text : null';
		SELECT id FROM shop.orders WHERE tag(status, 'Wrap') = 'gold' OR tag(status, 'Card') = 'none'`,
	"the keys that JavaScript returns": `CREATE TEMP FUNCTION sizes(s STRING) RETURNS ARRAY<STRING> LANGUAGE js
		AS 'return Object.keys(JSON.parse(JSON.parse(s).stock))';
		SELECT id FROM shop.orders, UNNEST(sizes(status)) AS size WHERE size = 'XL'`,
	"a word's edge":     `SELECT id FROM shop.orders WHERE REGEXP_CONTAINS(status, r'^#[^;]+\bgift-\d+$')`,
	"counted matches":   `SELECT id FROM shop.orders WHERE ARRAY_LENGTH(REGEXP_EXTRACT_ALL(status, r'#\d{3}')) = 2`,
	"a pattern in JSON": `SELECT id FROM shop.orders WHERE REGEXP_CONTAINS(JSON_QUERY(status, '$.note'), 'fragile')`,
	"a match in a match": `SELECT id FROM shop.orders, UNNEST(REGEXP_EXTRACT_ALL(status, r'(box:[^;]*)')) AS box,
		UNNEST(REGEXP_EXTRACT_ALL(box, r'(\d+)kg')) AS weight WHERE id > 0`,
}

func TestNewReachesGuardedBranches(t *testing.T) {
	for name, sql := range guarded {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			drafted, folder := draft(t, map[string]string{"q.sql": sql})
			if drafted.Probes.Covered < drafted.Probes.Total || drafted.Probes.Total == 0 {
				t.Errorf("%s\n%s", drafted.Remarks(true), drafted.Text)
			}
			if totals := run(t, folder, drafted.Text); totals != (report.Totals{Failed: drafted.Cases}) {
				t.Errorf("the draft has %s:\n%s", totals, drafted.Text)
			}
		})
	}
}

// Each condition holds only for rows that the schema, or else the rule, forbids.
func TestNewKeepsToConstraintsAndChecks(t *testing.T) {
	for condition, rule := range map[string]string{
		"id IS NULL":                                   "",
		"COUNT(*) OVER (PARTITION BY id) > 1":          "",
		"status IS NULL":                               "not_null: status",
		"COUNT(status) OVER (PARTITION BY status) > 1": "unique: status",
		"status = 'lost'":                              "accepted_values: {column: status, values: [paid, void]}",
		"status = 'x'":                                 `matches: {column: status, pattern: "^[A-Z]+$"}`,
		"net < 0":                                      "condition: net >= 0",
		"customer_id NOT IN (SELECT id FROM shop.customers) AND customer_id IS NOT NULL": "references: {column: customer_id, " +
			"table: shop.customers, to: id}",
	} {
		t.Run(condition, func(t *testing.T) {
			t.Parallel()
			files := map[string]string{"q.sql": "SELECT IF(" + condition + ", 'forbidden', 'allowed') AS kind FROM shop.orders"}
			isReached := func() bool {
				drafted, _ := draft(t, files)
				return drafted.Probes.Covered == drafted.Probes.Total
			}
			if rule != "" {
				if !isReached() {
					t.Error("it is not reached even without the rule")
				}
				files["checks.test.yaml"] = "checks:\n  - table: shop.orders\n    rules:\n      - " + rule + "\n"
			}
			if isReached() {
				t.Error("it is reached")
			}
		})
	}
}

func TestNewIgnoresAKeyThatIsWrittenByChance(t *testing.T) {
	for _, sql := range []string{
		"INSERT shop.history (sk, id) SELECT GENERATE_UUID(), id FROM shop.customers", fmt.Sprintf(mergeHistory, "name = c.name"),
	} {
		drafted, _ := draft(t, map[string]string{"q.sql": sql})
		if drafted.Unreached != nil || !strings.Contains(drafted.Text, "ignore: [sk]") || !strings.Contains(drafted.Text, "- {id: -999") {
			t.Errorf("%s\n%s", drafted.Remarks(true), drafted.Text)
		}
	}
}

func TestNewSpellsOnlyTheNullsThatMatter(t *testing.T) {
	drafted, _ := draft(t, map[string]string{"q.sql": "SELECT id FROM shop.orders WHERE status IS NULL AND net > 5"})
	if !strings.Contains(drafted.Text, "{id: 1, status: null, net: 10}") || strings.Contains(drafted.Text, "customer_id") {
		t.Error(drafted.Text)
	}
}
