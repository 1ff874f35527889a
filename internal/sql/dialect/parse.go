package dialect

import (
	"sync"

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/sql/dialect/workaround"
	"github.com/bqproof/bqproof/internal/sql/syntax"
)

var parserOptions = sync.OnceValue(func() *gs.ParserOptions {
	options := must(gs.NewParserOptions())
	check(options.SetLanguageOptions(newLanguage()))
	return options
})

// Parse reads a script, which may be one statement or none. The root is a syntax.Script, and must not be changed.
func Parse(sql string) (*syntax.Node, error) {
	return exclusively(func() *syntax.Node {
		if latestParse.root == nil || latestParse.text != sql {
			latestParse = parsedText{sql, parseAbridged(sql)}
		}
		return latestParse.root
	})
}

// parsedText is a script with its tree.
type parsedText struct {
	text string
	root *syntax.Node
}

// latestParse is kept since SQL that is read is often run next.
var latestParse parsedText

var knownPassages abridger

func parseAbridged(sql string) *syntax.Node {
	checkDepth(sql)
	if len(sql) >= leastAbridged {
		if root := knownPassages.parse(sql); root != nil {
			return root
		}
	}
	return runParser(sql)
}

func parse(sql string) *syntax.Node {
	checkDepth(sql)
	return runParser(sql)
}

// runParser takes a text that has passed checkDepth, or an abridgement of one.
func runParser(sql string) *syntax.Node {
	output, err := gs.ParseScript(sql, parserOptions(), &gs.ErrorMessageOptions{
		Mode:                     gs.ErrorMessageModeErrorMessageOneLine,
		Stability:                gs.ErrorMessageStabilityProduction,
		InputOriginalStartLine:   1,
		InputOriginalStartColumn: 1,
	})
	if err != nil {
		panic(failure{locate(sql, err)})
	}
	defer workaround.FreeParserOutput(output)
	return readDump(must(must(output.Script()).DebugString(maxTreeDepth)))
}

// tryParse parses a statement or an expression, or gives nil. The tree's offsets are too great by shift.
func tryParse(sql string) (root *syntax.Node, shift int) {
	for _, prefix := range []string{"", "SELECT "} {
		if root, err := attempt(func() *syntax.Node { return parse(prefix + sql) }); err == nil {
			return root, len(prefix)
		}
	}
	return nil, 0
}
