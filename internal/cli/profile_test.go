package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

// hoursUpToNow has 6 rows for each of the last 60 days. Row n came at t, and the newest half an hour ago.
const hoursUpToNow = `(SELECT n, CURRENT_TIMESTAMP() - INTERVAL 30 + 240 * n MINUTE AS t FROM UNNEST(GENERATE_ARRAY(0, 359)) AS n)`

func aFridayMorning() time.Time { return time.Date(2024, 3, 8, 9, 0, 0, 0, time.UTC) }

func TestADraftHoldsForItsTable(t *testing.T) {
	for name, each := range map[string]struct {
		// sql ends in a SELECT list, over hoursUpToNow as rows. The table is d.t, unless args name another.
		sql, where, args string
		// has and lacks are parts of the draft and its notes, with single spaces.
		has, lacks []string
	}{
		"a stream": {
			sql: `CREATE TABLE d.t PARTITION BY DATE(t) OPTIONS (require_partition_filter = TRUE) AS SELECT n AS order_id, t,
				IF(MOD(n, 2) = 0, '007', "it's: #1") AS kind, 200 + MOD(n, 2) AS status, IF(n < 30, 'v2', 'v1') AS version,
				n / 10 AS price, 3 AS month,
				1 AS _row, -n AS debt, IF(n = 5, CAST('nan' AS FLOAT64), 1) AS odd, NULLIF(MOD(n, 9), 0) < 3 AS some_null,
				CAST(NULL AS DATE) AS never, STRUCT(1.5 AS kg, [1] AS sizes) AS parcel,
				JSON '1' AS j, ST_GEOGPOINT(1, 1) AS g, 1 AS ` + "`from`",
			has: []string{
				"partition: t", "fresh: {column: t, within: 8h}", "drift: {by: t}", "unique: [order_id]", "not_null: parcel.kg",
				`values: ["007", "it's: #1"]`, "values: [200, 201]", "price BETWEEN 0 AND 100 ", "debt BETWEEN -1000 AND 0 ",
				"read 297 rows",
			},
			lacks: []string{
				"column: version", "range(odd)", "range(month)", "range(order_id)",
				"not_null: never", "not_null: t ", "sample", "full_scan",
			},
		},
		"a daily batch": {
			sql: "CREATE TABLE d.t PARTITION BY day AS SELECT DATE(t) AS day, FORMAT('s%d', MOD(n, 6)) AS site, n AS views", where: "n > 2",
			has: []string{"within: 3d", "drift: {by: day, delay: 1d}", "unique: [day, site]", "last: 3d allow_empty: true"},
		},
		"weekdays only": {
			sql: "CREATE TABLE d.t PARTITION BY DATE(t) AS SELECT DATETIME(t) AS t", where: "EXTRACT(DAYOFWEEK FROM t) NOT IN (1, 7)",
			has: []string{"within: 4d", "drift:", "no key was found"},
		},
		"a bad yesterday": {
			sql: "CREATE TABLE d.t AS SELECT t AS created_at, n AS id", where: "n NOT BETWEEN 4 AND 7",
			has: []string{"skip: the last day was unusual", "fresh:"}, lacks: []string{"partition:", "tolerance"},
		},
		"a young table": {sql: "CREATE TABLE d.t AS SELECT t", where: "n < 40", has: []string{"two weeks of rows", "fresh:"}},
		"one that has stopped": {
			sql: "CREATE TABLE d.t PARTITION BY DATE(t) AS SELECT t, n", where: "n > 100",
			has: []string{"seems to have stopped", "last: 49d"}, lacks: []string{"fresh:", "allow_empty"},
		},
		"one without recent rows": {
			sql: "CREATE TABLE d.t PARTITION BY DATE(t) AS SELECT t", where: "n > 340", args: "d.t|--where|TRUE",
			has: []string{"only its columns"}, lacks: []string{"not_null"},
		},
		"no clock": {
			sql: "CREATE TABLE d.t AS SELECT IF(n = 1, 0, n) AS id, n AS order_id, t AS updated_at, IF(n < 3, NULL, TRUE) AS flag",
			has: []string{"row_count: {min: 180}", "id is nearly one", "not_null: flag allow: 2%"}, lacks: []string{"unique"},
		},
		"ranges of integers": {
			sql:  "CREATE TABLE d.t PARTITION BY RANGE_BUCKET(n, GENERATE_ARRAY(0, 400, 100)) AS SELECT n",
			args: "d.t|--where|n < 200 -- few",
			has:  []string{"full_scan: true", "row_count: {min: 100}"},
		},
		"a view": {
			sql: "CREATE VIEW d.t AS SELECT t AS seen", args: "d.t|--partition|SEEN|--days|20",
			has: []string{"partition: seen", "window: 19"},
		},
		"ingestion time": {
			sql: "CREATE TABLE d.t (n INT64) PARTITION BY _PARTITIONDATE; INSERT d.t (_PARTITIONTIME, n) SELECT TIMESTAMP_TRUNC(t, DAY), n",
			has: []string{"partition: _PARTITIONTIME", "within: 38h", "drift:"},
		},
		"shards": {
			sql: "CREATE TABLE d.e_20230101 AS SELECT 1 AS id; CREATE TABLE d.e_20240307 AS SELECT n AS id", args: "d.e_*",
			has: []string{"partition: _TABLE_SUFFIX", "unique: [id]", "read 360 rows"},
		},
		"people": {
			sql: `CREATE TABLE d.t AS SELECT n AS id, 'SECRET' AS lastName, 'SECRET' AS handled_by, STRUCT('SECRET' AS line) AS address,
				'SECRET@example.com' AS a, IF(n = 9, 'Ada Secret', 'SECRET') AS b, '+44 20 7946 0958' AS c, 'SECRET' AS asked,
				7946 AS salary, 7946 AS zip_code, 'click' AS event_name`,
			args:  "d.t|--personal|ASKED",
			has:   []string{"not_null: lastName", "values: [click]", "sample: [id, event_name]"},
			lacks: []string{"SECRET", "Ada", "7946", "range("},
		},
		"nothing but people": {
			sql: "CREATE TABLE d.t AS SELECT 'SECRET' AS email, 'SECRET' AS phone", args: "d.t", has: []string{"sample: []"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			sql := "CREATE SCHEMA d; " + each.sql + " FROM " + hoursUpToNow
			if each.where != "" {
				sql += " WHERE " + each.where
			}
			if each.args == "" {
				each.args = "d.t"
			}
			c := newCloudAt(t, aFridayMorning, sql)
			got := against(c.endpoint, strings.Split("profile|"+each.args, "|")...)
			if got.status != exitGreen {
				t.Fatal(got.stderr)
			}
			said := got.stdout + regexp.MustCompile(`(?m)^started .*`).ReplaceAllString(got.stderr, "")
			said = strings.Join(strings.Fields(said), " ") + " "
			for _, part := range each.has {
				if !strings.Contains(said, part) {
					t.Errorf("want %q in %s%s", part, got.stdout, got.stderr)
				}
			}
			for _, part := range each.lacks {
				if strings.Contains(said, part) {
					t.Errorf("want no %q in %s%s", part, got.stdout, got.stderr)
				}
			}
			if jobs := strings.Count(got.stderr, "started "); jobs != 1 {
				t.Errorf("it took %d jobs", jobs)
			}
			c.want(exitGreen, "created the scheduled query", got.stdout, "deploy", "--procedure=d.p", "--schedule=every 1 hours")
			if result, err := c.fireAt(aFridayMorning()); err != nil || !strings.Contains(result, `"warnings":0`) {
				t.Errorf("the draft gives %s %v", result, err)
			}
		})
	}
}

func TestAProfileIsRefusedBeforeItReads(t *testing.T) {
	c := newCloud(t, "CREATE SCHEMA d; CREATE TABLE d.t AS SELECT n, REPEAT('x', 1014) AS blob FROM UNNEST(GENERATE_ARRAY(1, 1024)) AS n")
	taken := writeSuite(t, "mine", 0, nil)
	for args, want := range map[string]outcome{
		"d.t|d.t|--dry-run":                 {status: exitGreen, stderr: "the profile reads 1.0 MiB, in 1 query"},
		"d.t|--max-bytes-billed|100KiB":     {status: exitUsage, stderr: "max_bytes_billed is 100 KiB"},
		"d.t|--personal|blbo":               {status: exitUsage, stderr: `no table has the column "blbo"`},
		"d.t|--partition|n":                 {status: exitUsage, stderr: `no DATE, DATETIME or TIMESTAMP column "n"`},
		"d.t|--where|nope":                  {status: exitUsage, stderr: "nope"},
		"d.t|--where|TRUE)); DROP TABLE d.": {status: exitUsage, stderr: "Syntax error"},
		"d.t|--days|0":                      {status: exitUsage, stderr: "--days takes"},
		"d.t|--out|" + taken:                {status: exitUsage, stderr: "exists"},
		"d.t|--out|a.sql":                   {status: exitUsage, stderr: ".test.yaml"},
		"d":                                 {status: exitUsage, stderr: "is a dataset"},
		"d.t|d.gone":                        {status: exitNoVerdict, stderr: "d.gone"},
	} {
		got := against(c.endpoint, strings.Split("profile|"+args, "|")...)
		hasRead := got.stdout != "" || strings.Contains(got.stderr, "started")
		if got.status != want.status || hasRead || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("%s: want %+v, got %+v", args, want, got)
		}
	}
	if kept, _ := os.ReadFile(taken); string(kept) != "mine" {
		t.Errorf("the file now holds %s", kept)
	}
}
