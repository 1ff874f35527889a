// Package suite is the model of a test suite, and its loader.
//
// The model holds values as the text that the author typed, with positions. It knows no
// types, since those come from the SQL under test. Whatever a case inherits from its
// suite, its project and the flags has already been applied.
//
// Start at Load, then narrow the result with Select. ReadText, ParseYAML, ParseJSON,
// ReadRows and ReadSchema read single files, for layouts other than ours. Write spells a suite as a file again.
package suite

import (
	"slices"
	"time"
)

// Suite is one suite file.
type Suite struct {
	Name string
	Pos  Pos
	// Project and Dataset complete names that the SQL leaves unqualified. Either may be empty.
	Project, Dataset, Location string
	// Projects are all that the suite file and its project file name, in any environment, and then the flag's too.
	// They are sorted, and empty if the files name none.
	Projects []string
	// Env is the chosen environment, and Datasets its renaming of real datasets.
	Env            string
	Datasets       map[string]string
	MaxBytesBilled int64
	// Libraries maps the URL of a JavaScript library to a local file.
	Libraries map[string]string
	Sources   []*SQL // suites that read the same file share the pointer
	Models    []*Model
	Tables    []Table // the suite's, then those of the project and its schema files that it does not redefine
	// Now and Compare are the defaults that its cases have inherited.
	Now     *Node
	Compare Compare
	// Lenient makes a mistake in a case that case's verdict, and lets it name inputs and ignored columns that go unused.
	Lenient bool
	Cases   []*Case
	Checks  []*Check
	Files   []string // every file that was read for this suite, itself included
	// Searches are the patterns by which it found files.
	Searches []Search

	whole *Whole
	// toolSources counts the last of the Sources, which the projects under models have brought.
	toolSources int
}

// Whole is a suite as it was loaded, before any selection or edit, by which to tell what no case at all uses.
type Whole struct {
	Cases   []*Case
	Sources []*SQL
	// Params are the suite's defaults.
	Params []Field
	// Broken is set if the suite has mistakes, so that some cases may be missing.
	Broken bool
}

// Whole returns nil for a suite that was not loaded from a file.
func (s *Suite) Whole() *Whole { return s.whole }

// Text is a string and where it was written.
type Text struct {
	Value string
	Pos   Pos
}

// Table is table data under a name.
type Table struct {
	Name string
	Pos  Pos
	Data *Data // nil in expect_tables means "any"
}

// HasRows reports whether it gives rows, even none, in place or from a file or a query.
func (t Table) HasRows() bool { return t.Data != nil && t.Data.HasRows() }

// Data is table data: rows, a query, or only a schema.
type Data struct {
	Pos Pos
	// Rows is a List of Mappings, inline or from File. It is nil if no rows were given, which differs from an empty list.
	Rows *Node
	// Repeats are more rows, for Write. The loader adds them to Rows instead.
	Repeats []Repeat
	File    string
	// Large, in place of Rows, is a File with too many rows to keep as nodes.
	Large *LargeFile
	// Header is the column names of a file that lists them, which stand even if it has no rows.
	Header []Field
	// FileSchema is the columns of a Parquet or Avro file. They count only where nothing else gives the types.
	FileSchema []Column
	SQL        *SQL
	Schema     []Column
	Defaults   *Node // a Mapping
	// Stored makes NULL arrays read as empty ones, as they do from a real table, and Unstored keeps them NULL, as in a view.
	// Neither is set if the author did not say.
	Stored, Unstored bool
	// PartitionUnit is HOUR, DAY, MONTH or YEAR, or empty if the author did not say.
	PartitionColumn, PartitionUnit string
	RequirePartitionFilter         bool
	// Absent says that the table does not exist, in a case's given or in expect_tables. Nothing else is then set.
	Absent bool
	// Rules stand only in expect_tables, with rows or without. They are named like a result's, with the table's name for "result".
	Rules []*Rule
}

// HasRows reports whether rows are given in any way, though they may be none.
func (data *Data) HasRows() bool { return data.Rows != nil || data.Large != nil || data.SQL != nil }

// Column is one entry of a schema.
type Column struct {
	Name string
	Pos  Pos
	// Type is SQL as in CREATE TABLE: "INT64", "STRING(10) NOT NULL", "ARRAY<STRUCT<a INT64>>", "DATE DEFAULT CURRENT_DATE()".
	Type string
}

// Label names something that has a verdict.
type Label struct {
	Name        string
	Pos         Pos
	Description string
	Tags        []string
	Owner       string // who is to be told of a check or a rule
	Skip        string // the reason, if it is skipped
}

// Case is one entry of cases. Exactly one of Function, Procedure, Check, Steps and Unsupported is set.
type Case struct {
	Label
	// Unsupported is why another tool's test could not be carried over.
	Unsupported string
	// Hint is added to the message of each of its verdicts that is fail or error.
	Hint string

	Function, Procedure *Text
	Types               []Text // of a function's arguments, by position
	Examples            []*Example

	// Steps is the SQL to run. A case without the steps key has one.
	Steps    []*Step
	Stepwise bool // the steps key was used
	ReplayBy *Text

	// Check names a check to test, and Verdict is what it should give: pass, warn or fail.
	Check   *Text
	Verdict string
	// Checks is what Check names: an entry, once for each of its tables, or an entry cut down to the named rule.
	// It stands even if the selection left those out of the Suite.
	Checks []*Check

	Given   []Table
	Define  []*SQL // also holds each templated source that the case's own vars render differently
	Live    []Text
	Now     *Node
	Compare Compare

	// written is its entry in a suite file, or nil.
	written *Node
}

// Example is one call of a function or procedure. Its Name is whole: the one it was given, or "CASE[1]".
type Example struct {
	Label
	Args []*Node
	Rows *Node // for an aggregate: a List of argument Lists
	// Expect is a function's value or a Mapping of a procedure's OUT values.
	Expect *Node
	// ExpectData is Expect read as table data, and ExpectDataProblems the mistakes of that reading.
	// They count only for a table function, which the generator alone can tell.
	ExpectData         *Data
	ExpectDataProblems Problems
	ExpectTables       []Table
	Error              *Text
}

// Step is one run of a case's SQL, and what is expected of it.
type Step struct {
	Name string
	Pos  Pos
	// SQL is never nil. With a Model it is the query of that model's full run, or empty if there is none.
	SQL   *SQL
	Model *Model
	// FullRefresh builds incremental models in full, though their tables exist.
	FullRefresh bool
	// Models, unless it is nil, replaces the suite's, since the step's own values render some of them differently.
	Models  []*Model
	Params  []Field
	Now     *Node
	Compare Compare
	// Append and Replace change tables before the step runs.
	Append, Replace []Table

	Expect       *Data
	ExpectOK     bool
	ExpectTables []Table
	Rules        []*Rule
	CTE          *Text
	Error        *Text
}

// Compare holds the options of a comparison. Columns are dotted paths.
type Compare struct {
	Pos                          Pos
	Ordered                      bool
	Only, Ignore, Unordered, Key []Text
	Tolerance, RelativeTolerance float64
	// OrderDependent accepts a pass that leans on an order of rows which BigQuery does not promise.
	OrderDependent bool
	// Inherited marks options that are a suite's or project's defaults. They may name columns that a result lacks.
	Inherited bool
	// Defaults lists the columns that were inherited, where a case adds options of its own.
	Defaults []Text
}

// IsInherited reports whether a column of the options is a default, which a result may lack.
func (c Compare) IsInherited(column Text) bool {
	return c.Inherited || slices.Contains(c.Defaults, column)
}

// Check is one entry of checks, for one table. It has either SQL, which fails on any row, or Table and Rules.
type Check struct {
	Label
	// Unsupported is why another tool's test could not be carried over. Nothing else is then set.
	Unsupported string

	Policy
	SQL        *SQL
	Table      *Text
	Where      *SQL
	Partition  *Text
	Last       time.Duration
	AllowEmpty bool
	FullScan   bool
	// Sample is the columns to show of a bad row, or "*" for all. If it is nil, they are those that the rules name.
	Sample []Text
	// GroupBy, if it is set, has each rule hold for each group of rows.
	GroupBy []Text
	// Lookback is how long before Last a group's rows may lie, for it to be missed. If it is nil, it is DefaultLookback.
	Lookback *time.Duration
	// Guard makes SQL a script that fails by raising an error, and whose rows do not matter.
	Guard bool
	// Warning is nil unless a check with its own SQL has a second threshold.
	Warning *Warning
	// Envs, if set, are the only environments in which the check reads real tables.
	Envs  []string
	Rules []*Rule
}

// DefaultLookback is that of a Check which gives none.
const DefaultLookback = 7 * day

// Policy says how many bad rows are too many, and what follows.
type Policy struct {
	Warn         bool
	AllowRows    int64
	AllowPercent float64
}

// Rule is one assertion about a table, with one verdict: not_null gives one Rule for each column.
// Its Name is whole: the one it was given, or "TABLE: RULE(COLUMNS)". It has its entry's owner, tags, skip and policy.
type Rule struct {
	Label
	Policy
	IgnoreNull bool
	// Exact has HasColumns fail for a column that it does not list.
	Exact bool
	Test  RuleTest
	// Warning is nil unless it has a second threshold.
	Warning *Warning
}
