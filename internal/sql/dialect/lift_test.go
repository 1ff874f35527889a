package dialect

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// unnested returns the array of SELECT 1 FROM UNNEST(array) if it is a literal, or else the error.
func unnested(array string) string {
	statement, err := Analyze("SELECT 1 FROM UNNEST("+array+")", Scope{})
	if err != nil {
		return "error: " + err.Error()
	}
	constant, ok := statement.(*ir.QueryStatement).Query.Scan.(*ir.ProjectScan).Input.(*ir.UnnestScan).Array.(*ir.Literal)
	if !ok {
		return "computed"
	}
	return value.Literal(constant.Value, constant.Type)
}

// Brackets around the array keep it from being lifted, so the analyzer is the judge of the reader.
func TestLiftedRowsMatchTheAnalyzer(t *testing.T) {
	types := []string{"INT64", "FLOAT64", "STRING", "BOOL", "NUMERIC", "DATE", "TIMESTAMP", "ARRAY<INT64>", "STRUCT<x INT64>"}
	literals := []string{
		"NULL", "0", "-7", "- 7", "+7", "007", "0x1F", "9223372036854775808", "-9223372036854775808",
		"1.5", "-.5", "1.", "1e-3", "1e999", "1-2", "-0.0",
		"TRUE", "false", `''`, `'a]'`, `"it's"`, `'\n\u00e9\x41\101\?'`, `'\q'`, `'''a'''`, `'a' 'b'`, `'2024-02-29'`,
		"NUMERIC '1.0000000005'", "NUMERIC 'x'", "DATE '2024-2-29'", "DATE '2023-02-29'", "TIMESTAMP '2024-01-01 01:02:03+04'",
		"CAST(NULL AS INT64)", "CAST('a' AS STRING)", "CAST(1 AS FLOAT64)",
		"CAST('-1.5e+3' AS FLOAT64)", "CAST('-INF' AS FLOAT64)", "CAST('nan' AS FLOAT64)", "CAST('-0' AS FLOAT64)", "CAST('' AS FLOAT64)",
		"CAST('1e999' AS FLOAT64)", "CAST('1e-999' AS FLOAT64)", "CAST('0x1p2' AS FLOAT64)", "CAST('1_0' AS FLOAT64)",
		"CAST('+.5' AS FLOAT64)",
		"ARRAY<INT64>[1, NULL]", "ARRAY<INT64>[1,]", "[]", "STRUCT(1)", "(1)", "STRUCT<x INT64>(2)",
	}
	compare := func(array string) {
		if lifted, plain := unnested(array), unnested("("+array+")"); lifted != plain && plain != "computed" {
			t.Errorf("%s: got %s, want %s", array, lifted, plain)
		}
	}
	for _, kind := range types {
		for _, literal := range literals {
			compare("ARRAY<STRUCT<a " + kind + ", b INT64>>[(" + literal + ", 1)]")
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	pieces := slices.Concat(literals[:6], []string{"(", ")", ",", ",", "(1, 2)", "(1, 2),", "STRUCT", "[", "]"})
	for range 200 {
		var text strings.Builder
		for range random.IntN(5) {
			text.WriteString(pieces[random.IntN(len(pieces))] + " ")
		}
		if array := "ARRAY<STRUCT<a INT64, b INT64>>[" + text.String() + "]"; !strings.HasPrefix(unnested("("+array+")"), "error") {
			compare(array)
		} else if got := unnested(array); !strings.HasPrefix(got, "error") {
			t.Errorf("%s: got %s, want an error", array, got)
		}
	}
	compare("ARRAY[(1, 10.0), (2, 30.0)]")
}

func TestAViewKeepsItsRows(t *testing.T) {
	const query = "SELECT n FROM UNNEST(ARRAY<INT64>[1, 2]) AS n"
	if got := catalogOf(t, "CREATE VIEW d.v AS "+query).tables["d.v"].View; got != query {
		t.Errorf("got %q", got)
	}
}
