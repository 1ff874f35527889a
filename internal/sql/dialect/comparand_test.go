package dialect

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/bqproof/bqproof/internal/sql/value"
)

const everyKind = "n INT64, f FLOAT64, d NUMERIC, s STRING, day DATE, moment TIMESTAMP, civil DATETIME"

// overRows gives a text that has a shape, but no pieces, since the name of its CTE is quoted.
func overRows(query string) string {
	return fmt.Sprintf("WITH `t` AS (SELECT * FROM UNNEST(ARRAY<STRUCT<%s>>[NULL])) %s", everyKind, query)
}

func TestOtherConstantsMatchThePlainAnalysis(t *testing.T) {
	numbers := []string{"0", "1", "2", "17", "007", "9223372036854775807", "9223372036854775808"}
	texts := []string{
		"''", "'a'", `"b\n"`, `'\q'`, "'1'", "'1.5'", "'2024-02-29'", "'2023-02-29'", "'1970-01-01'", "'2024-1-2'", "' 2024-01-02'",
		"'2024-01-02 03:04:05'", "'2024-01-02 03:04:05+01'", "'$.a'", "'%'",
	}
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(sql, mark string, from []string) string {
		for strings.Contains(sql, mark) {
			sql = strings.Replace(sql, mark, from[random.IntN(len(from))], 1)
		}
		return sql
	}
	zones := []*time.Location{nil, must(time.LoadLocation("Asia/Tokyo"))}
	for _, query := range []string{
		"SELECT n FROM t WHERE n > # AND NOT (f <= -# OR d = #)", "SELECT n FROM t WHERE f BETWEEN #.# AND # OR n = -#",
		"SELECT n FROM t WHERE s = ~ OR s != ~ ~", "SELECT n FROM t WHERE s = r~", "SELECT n FROM t WHERE day >= ~",
		"SELECT n FROM t WHERE day = DATE ~", "SELECT n FROM t WHERE moment < ~", "SELECT n FROM t WHERE moment < TIMESTAMP ~",
		"SELECT n FROM t WHERE civil = DATE ~", "SELECT n FROM t WHERE civil = DATETIME ~", "SELECT n FROM t WHERE d = NUMERIC ~",
		"SELECT n FROM t WHERE n = CAST(# AS INT64)", "SELECT n FROM t WHERE f = CAST(CAST(#.# AS INT64) AS FLOAT64)",
		"SELECT n FROM t WHERE n = CAST(~ AS INT64)", "SELECT n FROM t WHERE n = - -# OR # < n", "SELECT n FROM t WHERE (n, s) = (#, ~)",
		"SELECT n = # FROM t WHERE n = # GROUP BY n = #", "SELECT 1 FROM t GROUP BY n = # HAVING n = # AND COUNT(*) > #",
		"SELECT n, s FROM t WHERE n > # ORDER BY # LIMIT #", "SELECT COUNT(*) FROM t AS a JOIN t AS b ON a.n = # AND b.s = ~",
		"SELECT (SELECT 1 FROM t WHERE n = #) FROM t GROUP BY (SELECT 1 FROM t WHERE n = #)",
		"SELECT * FROM (SELECT n, s FROM t WHERE n > #) PIVOT (SUM(n) FOR s IN ('a', ~))",
		"SELECT n FROM t WHERE COLLATE(s, 'und:ci') = ~", "SELECT n FROM t WHERE n > # AND JSON_VALUE(s, ~) = ~",
		"SELECT n FROM t WHERE n > # AND EXISTS(SELECT 1 FROM UNNEST(ARRAY<INT64>[#, #]) AS m WHERE m = #)",
	} {
		for i := range 16 {
			holdToPlain(t, overRows(pick(pick(query, "#", numbers), "~", texts)), Scope{Zone: zones[i/12]})
		}
	}
}

func TestOneDescriptionServesOtherComparands(t *testing.T) {
	scope := Scope{Catalog: catalogOf(t, "CREATE TABLE d.t ("+everyKind+")")}
	for _, test := range []struct {
		rest, first, second string
		serves              bool
	}{
		{"WHERE n > %s", "-1", "-20", true},
		{"WHERE n = CAST(%s AS INT64)", "1", "20", true},
		{"WHERE day BETWEEN '2020-01-01' AND %s", "'2024-01-01'", "'2024-1-2'", true},
		{"WHERE s = %s", "'a'", "'other'", true},
		{"WHERE day = %s", "'2024-01-01'", "'other'", false},
		{"WHERE n > 0 ORDER BY %s", "1", "2", false},
	} {
		first, second := fmt.Sprintf("SELECT n FROM d.t "+test.rest, test.first), fmt.Sprintf("SELECT n FROM d.t "+test.rest, test.second)
		if _, err := Describe(first, scope); err != nil {
			t.Fatal(err)
		}
		if got := holdToPlain(t, second, scope); got != test.serves {
			t.Errorf("%s: the description served: %t", second, got)
		}
		// The two that it does not serve are invalid.
		description, err := Describe(second, scope)
		if (err == nil) != test.serves || err == nil && value.StructOf(description.Columns...).String() != "STRUCT<n INT64>" {
			t.Errorf("%s: got %v and %v", second, description, err)
		}
	}
}
