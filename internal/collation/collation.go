// Package collation compares and searches text as BigQuery's collations do.
//
// BigQuery has two: the empty one, which is code point order, and 'und:ci', which is
// Unicode's root collation with accents but not case significant. Start at Key.
package collation

import (
	"fmt"
	"sync"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// CaseInsensitive names BigQuery's one Unicode collation.
const CaseInsensitive = "und:ci"

// Check refuses the collations that BigQuery lacks.
func Check(collation string) error {
	if collation != "" && collation != CaseInsensitive {
		return fmt.Errorf("Collation '%s' in collate function is not supported.", collation)
	}
	return nil
}

// Key returns a function whose results, compared as bytes, are equal and ordered as the collation says.
// The function is safe for concurrent use. Its results are not valid UTF-8.
func Key(collation string) (func(string) string, error) {
	if err := Check(collation); err != nil {
		return nil, err
	}
	if collation == "" {
		return func(text string) string { return text }, nil
	}
	return foldedKey, nil
}

// keyMaker is a collator with its scratch space. Neither can be shared.
type keyMaker struct {
	collator *collate.Collator
	buffer   collate.Buffer
}

var keyMakers = sync.Pool{New: func() any {
	return &keyMaker{collator: collate.New(language.MustParse("und-u-ks-level2"))}
}}

func foldedKey(text string) string {
	maker := keyMakers.Get().(*keyMaker)
	defer keyMakers.Put(maker)
	maker.buffer.Reset()
	return string(maker.collator.KeyFromString(&maker.buffer, text))
}
