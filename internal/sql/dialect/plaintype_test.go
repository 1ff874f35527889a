package dialect

import (
	"reflect"
	"testing"
)

func TestPlainTypesMatchTheAnalyzer(t *testing.T) {
	for text, isPlain := range map[string]bool{
		"int64": true, "ARRAY<STRUCT<id INT64, First array<JSON>, date STRUCT<b BOOL>>>": true, " STRUCT < a BYTES > -- note": true,
		"": false, "INT": false, "STRING(3)": false, "STRING NOT NULL": false, "RANGE<DATE>": false, "ARRAY<ARRAY<BOOL>>": false,
		"ARRAY<BOOL": false, "ARRAY<>": false, "STRUCT<>": false, "STRUCT<BOOL>": false, "STRUCT<a BOOL,>": false, "BOOL /*": false,
		"STRUCT<a BOOL, A BOOL>": false, "STRUCT<end BOOL>": false, "STRUCT<1a BOOL>": false, "STRUCT<`a` BOOL>": false,
	} {
		got := readType(text)
		if (got != nil) != isPlain {
			t.Errorf("%q is read as %v", text, got)
		}
		if want, err := analyzeColumn("c", text); got != nil && (err != nil || !reflect.DeepEqual(got, want.Type)) {
			t.Errorf("%q: got %v, want %v (%v)", text, got, want.Type, err)
		}
	}
}
