package profile

import (
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
)

// A vocabulary is some words in lower case.
type vocabulary []string

func wordSet(words string) vocabulary { return strings.Fields(words) }

// has allows for a plural.
func (v vocabulary) has(word string) bool {
	return slices.ContainsFunc(v, func(own string) bool { return word == own || word == own+"s" || word == own+"es" })
}

func (v vocabulary) hasAny(words []string) bool { return slices.ContainsFunc(words, v.has) }

// ends reports whether it has the last word of a path.
func (v vocabulary) ends(path string) bool {
	words := wordsOf(path)
	return len(words) > 0 && v.has(words[len(words)-1])
}

var (
	wordBreak = lazy.Regexp(`(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	letters   = lazy.Regexp(`\pL+`)
)

// wordsOf splits a name in snake case or camel case, and drops its digits.
func wordsOf(name string) []string {
	return letters().FindAllString(strings.ToLower(wordBreak().ReplaceAllString(name, "$1$3 $2$4")), -1)
}
