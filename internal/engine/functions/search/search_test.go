package search

import "testing"

// FuzzQuery checks that every query gives an error or else a condition that empty text does not meet.
func FuzzQuery(f *testing.F) {
	f.Add("foo AND (`b-a\\`r` OR \"x y\") z\\+")
	a, err := newAnalyzer("LOG_ANALYZER", "")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, query string) {
		if wanted, err := a.parseQuery(query); err == nil && wanted(field{}) {
			t.Fatalf("%q matches empty text", query)
		}
	})
}
