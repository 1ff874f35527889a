package dialect

import (
	"errors"
	"runtime"
	"strings"
	"time"

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/dialect/workaround"
	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/probe"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// request is one call of this package, which may take further analyses for the bodies of functions.
type request struct {
	*workspace
	checked    map[*instance]bool // still fits the Catalog
	calling    []*catalog.Routine // whose bodies are being analyzed
	expansions int                // see mostExpansions
}

// analysis is one run of the analyzer, on prefix + text + suffix. Offsets count from the start of text.
type analysis struct {
	*request
	prefix, text, suffix string
	scope                Scope
	target               *value.Type // of an assignment
	isExpression         bool
	role                 role
	standIns             []standIn
	describing           bool
	skimped              bool // see skimps
	description          Description
	sawEpoch, unfolded   bool             // see misfolded
	anyFormat            bool             // see uncheckedFormat
	ownPivot             bool             // see havingInPivot
	ingestionUnit        catalog.TimeUnit // of a table that is partitioned by ingestion time

	renamed map[string]renamedCall // by the name that the analyzer sees

	lifted map[int][]token // the elements that the analyzer has not seen
	// holes has a key for each array of a shape, and is given their literals. The rest is what else a template needs.
	holes        map[int]*ir.Literal
	scans        []*ir.TableScan
	subqueries   []*ir.Subquery
	comparands   []comparand
	callees      []*ir.Function // each once
	scansTable   bool           // outside any subquery
	columnIDs    int            // the highest
	tiedToTables bool           // it samples one, or calls a function that reads one

	// defined is the body of the function that the text creates, if its types are known.
	defined *instance

	mentions
	lookups Lookups
	pending error // why a callback failed, since only text gets through the binding
}

// mentions is what a glance at the text shows, so that the analyzer is set up for no more than that.
type mentions struct {
	first           token
	variables       []value.Field
	systemVariables []string
	parameters      bool // @name
	positional      bool
	collation       bool // also set by a table or routine that has one
	cast, timestamp bool
	date, datetime  bool
	renames         bool // see renamedCall
	rows            bool // UNNEST(ARRAY
	keepsText       bool // the statement may store some of its text
	match           bool // MATCH_RECOGNIZE
	pivots          bool
	pseudoColumn    bool
	marked          bool
	tableQuery      bool // see probe.TableQuery
}

// assignmentTarget is a system variable of our own, since only SET offers coercion by assignment.
const assignmentTarget = "assignment_target"

// current is the innermost analysis, for the binding's callbacks.
var current *analysis

func (a *analysis) survey() {
	checkDepth(a.text)
	a.marked, a.tableQuery = probe.In(a.text), probe.HoldsTableQuery(a.text)
	unseen := make(map[string]value.Field, len(a.scope.Variables))
	for _, variable := range a.scope.Variables {
		unseen[strings.ToLower(variable.Name)] = variable
	}
	var last [4]token // the latest first
	for t := range tokens(a.text) {
		if a.first.text == "" {
			a.first = t
		}
		switch {
		case t.text == "{" && last[0].text == "@":
			refuse(last[0].start, "Hints are not supported")
		case t.text == "?":
			a.positional = true
		case last[0].text == "@" && last[1].text == "@":
			a.systemVariables = append(a.systemVariables, t.name())
		case last[0].text == "." && last[2].text == "@" && last[3].text == "@":
			a.systemVariables = append(a.systemVariables, last[1].name()+"."+t.name())
		case last[0].text == "@" && t.text != "@":
			a.parameters = true
		case t.is("CAST") || t.is("SAFE_CAST") || t.is("CONCAT") || t.text == "|" && last[0].text == "|":
			a.cast = true
		case t.is("COLLATE"):
			a.collation = true
		case t.is(catalog.PartitionTime) || t.is(catalog.PartitionDate):
			a.pseudoColumn = true
		case len(unseen) > 0 && (t.text[0] == '`' || isWordByte(t.text[0])):
			if variable, ok := unseen[t.name()]; ok {
				a.variables = append(a.variables, variable)
				delete(unseen, t.name())
			}
		}
		a.timestamp = a.timestamp || t.is("TIMESTAMP")
		a.date, a.datetime = a.date || t.is("DATE"), a.datetime || t.is("DATETIME")
		a.renames = a.renames || t.is(gapFill) || t.is(sessionize) || t.is("FEATURE_CROSS") || t.is("POLYNOMIAL_EXPAND")
		a.match, a.pivots = a.match || t.is("MATCH_RECOGNIZE"), a.pivots || t.is("PIVOT")
		a.rows = a.rows || t.is("ARRAY") && last[1].is("UNNEST")
		a.keepsText = a.keepsText || t.is("FUNCTION") || t.is("VIEW") || t.is("PROCEDURE")
		last = [4]token{t, last[0], last[1], last[2]}
	}
}

// skimps reports whether work may be left out that only running needs. The tree is then of no other use.
func (a *analysis) skimps() bool {
	a.skimped = a.skimped || a.describing
	return a.describing
}

// zone is nil for UTC.
func (a *analysis) zone() *time.Location {
	if a.scope.Zone == nil || a.scope.Zone.String() == "UTC" {
		return nil
	}
	return a.scope.Zone
}

// folds reports whether the analyzer may cast literals itself. It would cast a TIMESTAMP in UTC.
func (a *analysis) folds() bool {
	return !a.unfolded && (a.zone() == nil || !a.cast || !a.timestamp)
}

func (a *analysis) options() *gs.AnalyzerOptions {
	positional := a.positional && (len(a.scope.Positional) > 0 || a.scope.InferParameters)
	if !a.parameters && !positional && a.systemVariables == nil && a.target == nil && a.folds() && !a.ownPivot {
		return plainOptions.serve(a.prefix + a.text)
	}
	options := newOptions(language())
	check(options.SetFoldLiteralCast(a.folds()))
	// Unfolded and dropped, CAST(0.5 AS FLOAT64) would leave a literal that can still become a NUMERIC.
	check(options.SetPreserveUnnecessaryCast(!a.folds()))
	check(options.SetAllowUndeclaredParameters(a.scope.InferParameters))
	if a.ownPivot {
		check(options.DisableRewrite(gs.ResolvedASTRewriteRewritePivot))
	}
	if positional {
		check(options.SetParameterMode(gs.ParameterModeParameterPositional))
		for _, t := range a.scope.Positional {
			check(options.AddPositionalQueryParameter(a.analyzerType(t)))
		}
	} else if a.parameters {
		for _, parameter := range a.scope.Parameters {
			if err := options.AddQueryParameter(parameter.Name, a.analyzerType(parameter.Type)); err != nil {
				fail(0, err)
			}
		}
	}
	added := map[string]bool{}
	for _, name := range a.systemVariables {
		if t := SystemVariable(name); t != nil && !added[name] {
			added[name] = true
			check(options.AddSystemVariable(strings.Split(name, "."), a.analyzerType(t)))
		}
	}
	if a.target != nil {
		check(options.AddSystemVariable([]string{assignmentTarget}, a.analyzerType(a.target)))
	}
	return options
}

// catalog holds the variables, as constants, in front of everything else.
func (a *analysis) catalog() gs.CatalogNode {
	if len(a.variables) == 0 {
		return callbackCatalog()
	}
	return a.variableCatalog(a.variables)
}

type entryPoint func(string, *gs.AnalyzerOptions, gs.CatalogNode, *gs.TypeFactory) (*gs.AnalyzerOutput, error)

// errNotLiftable calls for another analysis, of the text as it stands.
var errNotLiftable = errors.New("rows that only the analyzer can read")

// resolve runs the analyzer, and lends its tree to convert. It tries again, with more care, where a first run shows the need.
func resolve[T any](a *analysis, entry entryPoint, convert func(*converter, gs.ResolvedNode) T) T {
	for {
		a.description, a.pending, a.scans, a.subqueries, a.comparands, a.callees = Description{}, nil, nil, nil, nil, nil
		result, err := attempt(func() T { return resolveText(a, a.liftRows(), entry, convert) })
		switch {
		case err == nil && len(a.lifted) > 0 || errors.Is(err, errNotLiftable):
			a.rows = false
		case err != nil && !a.anyFormat && strings.Contains(err.Error(), unprintableType):
			a.anyFormat = true
		case err != nil && !a.ownPivot && strings.Contains(err.Error(), havingInPivot):
			a.ownPivot = true
		case err != nil:
			panic(failure{err})
		case a.misfolded():
			a.unfolded = true
		default:
			return result
		}
	}
}

func resolveText[T any](a *analysis, text string, entry entryPoint, convert func(*converter, gs.ResolvedNode) T) T {
	outer := current
	current = a
	defer func() { current = outer }()

	// A factory keeps every STRUCT type that it has made, so each analysis has its own.
	factory := must(gs.NewTypeFactory())
	defer workaround.FreeTypeFactory(factory)
	options := a.options()
	if options != plainOptions.handle {
		defer workaround.FreeAnalyzerOptions(options)
	}
	names := a.catalog()
	defer runtime.KeepAlive(names)

	sql := a.renameCalls(a.prefix + text + a.suffix)
	output, err := entry(sql, options, names, factory)
	if err != nil {
		panic(failure{a.explain(sql, err)})
	}
	defer workaround.FreeAnalyzerOutput(output)
	c := newConverter(a, output)
	tree := convert(c, must(output.ResolvedNode()))
	a.columnIDs, a.scansTable = max(c.lastID, int(must(output.MaxColumnId()))), c.correlation.tables > 0
	return tree
}

// offset turns an offset of what the analyzer saw into one of the text.
func (a *analysis) offset(offset int) int { return min(max(offset-len(a.prefix), 0), len(a.text)) }
