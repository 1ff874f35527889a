package suite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/base/suggest"
)

var (
	expectationKeys = []string{"expect", "expect_tables", "rules", "error"}
	stepKeys        = slices.Concat([]string{
		"sql", "file", "model", "full_refresh", "params", "vars", "now", "compare", "given", "cte",
	}, expectationKeys)
	caseKeys = slices.Concat(labelKeys, []string{
		"function", "procedure", "check", "examples", "types", "steps", "replay_by", "define", "live", "unsupported", "templating", "hint",
	}, stepKeys)
)

// A scope is what a suite hands down to a case, and a case to a step.
type scope struct {
	// At most one of source and model is set.
	source  *source
	model   *Text
	params  []Field
	vars    bindings
	now     *Node
	compare Compare
	// These are the keys that gave source, now and the options of compare.
	sourceKey, nowKey Field
	compareKeys       []Field
	// rebinds is set if models may render otherwise than for the project.
	rebinds bool
}

func (s scope) runs() bool { return s.source != nil || s.model != nil }

// scope lays the keys of a mapping over the inherited ones.
func (r *suiteReader) scope(s scope, node *Node) scope {
	if own := r.source(node); own != nil {
		s.source, s.model = own, nil
	}
	if name := r.optionalText(node.Get("model"), "model"); name != nil {
		r.oneOf(node, "sql", "file", "model")
		s.source, s.model = nil, name
	}
	if hasAny(node, bindingKeys...) {
		s.rebinds = true
	}
	s.params = overlayFields(s.params, r.fields(node.Get("params"), "params"), strings.EqualFold)
	s.vars = r.vars(s.vars, node, r.options)
	s.compare = r.compare(s.compare, node.Get("compare"))
	if now := node.Get("now"); now != nil && r.sql(now, "now") != nil {
		s.now, s.nowKey = now, keysOf(node, "now")[0]
	}
	for _, key := range keysOf(node, "sql", "file", "model") {
		s.sourceKey = key
	}
	s.compareKeys = overlayFields(s.compareKeys, entriesOf(node.Get("compare")), sameText)
	r.checkUncutValues(node.Get("params"))
	return s
}

func (r *suiteReader) readCases(list *Node, defaults scope) {
	lines := map[string]int{}
	for _, node := range r.list(list, "cases") {
		var read *Case
		sound := r.sound(func() { read = r.readCase(node, defaults) })
		if read == nil || read.Name == "" {
			continue
		}
		if line, taken := lines[read.Name]; taken {
			r.addf(node.Get("name").Pos, "repeated case name %q; it is also on line %d", read.Name, line)
			continue
		}
		lines[read.Name] = node.Pos.Line
		if sound && (read.Check == nil || read.Checks != nil) {
			r.suite.Cases = append(r.suite.Cases, read)
			r.ledger.oweCase(node, read)
		}
	}
}

func (r *suiteReader) readCase(node *Node, defaults scope) *Case {
	knownKeys := r.sound(func() { r.object(node, "a case", caseKeys...) })
	if node.Kind != Mapping {
		return nil
	}
	own := r.scope(defaults, node)
	read := &Case{
		Label: r.label(node, r.top), Now: own.now, Compare: own.compare,
		Given:  r.tables(node.Get("given"), "given", own.vars, "absent"),
		Define: r.define(node, own.vars), Live: r.texts(node.Get("live"), "live"),
		Hint: r.text(node.Get("hint"), "hint").Value, written: node,
	}
	// A key that is missing is most likely the misspelt one, which has been reported.
	missing := func(format string, args ...any) {
		if knownKeys {
			r.addf(node.Pos, "case %q %s", read.Name, fmt.Sprintf(format, args...))
		}
	}
	if knownKeys {
		r.required(node, "a case", "name")
	}
	switch kind := r.oneOf(node, "function", "procedure", "check", "sql", "file", "model", "unsupported"); kind {
	case "unsupported":
		read.Unsupported = r.text(node.Get(kind), kind).Value
	case "function", "procedure":
		r.routineCase(read, node, kind, own)
		if node.Get("examples") == nil {
			missing(`needs "examples"`)
		}
	case "check":
		r.checkCase(read, node)
		r.ledger.use(own.nowKey)
	default:
		if hasAny(node, "examples", "types") {
			missing(`has "examples" or "types", which go with "function" or "procedure"`)
			break
		}
		r.sqlCase(read, node, own, missing)
	}
	r.nameTables(read)
	return read
}

// define reads the SQL that stands in for routines: that of the define key, and each templated source that the case's vars change.
func (r *suiteReader) define(node *Node, vars bindings) []*SQL {
	var sources []source
	for _, item := range oneOrMany(node.Get("define")) {
		if item.Kind == Scalar && !IsSQLFile(item.Text) {
			sources = append(sources, source{inline: r.sql(item, "define")})
		} else {
			sources = append(sources, r.sources(item, "define")...)
		}
	}
	var changed []*SQL
	if hasAny(node, bindingKeys...) {
		changed = slices.DeleteFunc(r.allSQL(r.shared.sources, vars), func(sql *SQL) bool { return slices.Contains(r.suite.Sources, sql) })
	}
	return append(changed, r.allSQL(sources, vars)...)
}

func (r *suiteReader) sqlCase(read *Case, node *Node, own scope, missing func(format string, args ...any)) {
	r.oneOf(node, "steps", "replay_by")
	read.ReplayBy = r.optionalText(node.Get("replay_by"), "replay_by")
	read.Stepwise = node.Get("steps") != nil
	if !read.Stepwise {
		read.Steps = []*Step{r.step(node, node, own)}
	}
	hasSQL := read.Stepwise || own.runs()
	for _, stepNode := range r.filledList(node.Get("steps"), "steps") {
		if !r.object(stepNode, "a step", append([]string{"name", "description", "replace"}, stepKeys...)...) {
			continue
		}
		inner := r.scope(own, stepNode)
		step := r.step(stepNode, node, inner)
		step.Name = r.text(stepNode.Get("name"), "name").Value
		step.Append = r.tables(stepNode.Get("given"), "given", inner.vars)
		step.Replace = r.tables(stepNode.Get("replace"), "replace", inner.vars)
		read.Steps = append(read.Steps, step)
		hasSQL = hasSQL && inner.runs()
	}
	if !hasSQL {
		missing(`has nothing to run; give it "sql", "file", "model", "function", "procedure" or "check"`)
	}
	if len(read.Steps) > 0 && !slices.ContainsFunc(read.Steps, (*Step).expects) && node.Get("rules") == nil {
		missing(`expects nothing; give it "expect", "expect_tables", "rules" or "error"`)
	}
}

func (s *Step) expects() bool {
	return s.Expect != nil || s.ExpectOK || len(s.ExpectTables) > 0 || len(s.Rules) > 0 || s.Error != nil
}

// step reads one run of a case's SQL. It has the expectations of the case unless it sets any of its own.
func (r *suiteReader) step(node, caseNode *Node, own scope) *Step {
	step := &Step{Pos: node.Pos, Params: own.params, Now: own.now, Compare: own.compare}
	if own.source != nil {
		step.SQL = r.sqlOf(*own.source, own.vars)
		r.checkRendered(step.SQL, own.vars)
	}
	r.stepModels(step, own)
	step.FullRefresh = r.flag(cmp.Or(node.Get("full_refresh"), caseNode.Get("full_refresh")), "full_refresh")
	if own.model == nil {
		r.refuseKeys(node, `a run without a "model"`, "full_refresh")
	}
	expected := caseNode
	if hasAny(node, expectationKeys...) {
		expected = node
	}
	if expect := expected.Get("expect"); expect.Is("ok") {
		step.ExpectOK = true
	} else if expect != nil {
		step.Expect = r.expectedData(expect, "expect", own.vars)
	}
	step.ExpectTables = r.expectedTables(expected.Get("expect_tables"), own.vars)
	step.Rules = r.rules(expected.Get("rules"), resultRules())
	step.Error = r.expectedError(expected, step.SQL)
	r.oneOf(expected, "error", "expect")
	r.oneOf(expected, "error", "rules")
	if step.Expect != nil || expected.Get("rules") != nil || step.Error != nil {
		owner := caseNode
		if hasAny(node, "cte") {
			owner = node
		}
		step.CTE = r.optionalText(owner.Get("cte"), "cte")
		r.ledger.use(keysOf(owner, "cte")...)
	} else if step.expects() {
		r.refuseKeys(node, `a run without rows to "expect"`, "cte")
	}
	r.ledger.use(slices.Concat(keysOf(expected, expectationKeys...), own.params, []Field{own.sourceKey, own.nowKey})...)
	if step.Expect != nil || slices.ContainsFunc(step.ExpectTables, Table.HasRows) {
		r.ledger.use(own.compareKeys...)
	}
	return step
}

// expectedError reads the error key. An unquoted any is the empty text, which every message contains.
// The error may come from the sources, or from some more SQL.
func (r *suiteReader) expectedError(node *Node, more ...*SQL) *Text {
	message := node.Get("error")
	if message != nil {
		r.checkUncutError(message, slices.Concat(more, r.suite.Sources))
	}
	if message.Is("any") && !message.Quoted {
		return &Text{Pos: message.Pos}
	}
	return r.optionalText(message, "error")
}

func (r *suiteReader) routineCase(read *Case, node *Node, kind string, own scope) {
	r.refuseKeys(node, "a "+kind+" case, where each example has its own arguments and expectations",
		slices.Concat(expectationKeys, []string{"params", "cte", "steps", "replay_by", "full_refresh"})...)
	readExample := r.functionExample
	if kind == "function" {
		read.Function, read.Types = r.optionalText(node.Get(kind), kind), r.texts(node.Get("types"), "types")
	} else {
		r.refuseKeys(node, "a procedure case", "types")
		read.Procedure, readExample = r.optionalText(node.Get(kind), kind), r.procedureExample
	}
	for i, exampleNode := range r.filledList(node.Get("examples"), "examples") {
		example := &Example{
			Label: r.label(exampleNode, read.Label), Expect: exampleNode.Get("expect"),
			Args: r.list(exampleNode.Get("args"), "args"), Error: r.expectedError(exampleNode),
		}
		example.Name = cmp.Or(example.Name, exampleName(read, i))
		if r.sound(func() { readExample(example, exampleNode, own.vars) }) && !hasAny(exampleNode, expectationKeys...) {
			r.addf(exampleNode.Pos, `example %q expects nothing; give it "expect" or "error"`, example.Name)
		}
		r.oneOf(exampleNode, "expect", "error")
		for _, values := range keysOf(exampleNode, "args", "rows", "expect") {
			r.checkUncutValues(values.Value)
		}
		if example.ComparesValue(read) || slices.ContainsFunc(example.ExpectTables, Table.HasRows) {
			r.ledger.use(own.compareKeys...)
		}
		read.Examples = append(read.Examples, example)
	}
	r.ledger.use(own.nowKey)
}

// exampleName is the name of a case's example, counted from 0, if it is given none.
func exampleName(c *Case, index int) string { return fmt.Sprintf("%s[%d]", c.Name, index+1) }

func (r *suiteReader) functionExample(example *Example, node *Node, vars bindings) {
	r.object(node, "an example", append([]string{"args", "rows", "expect", "error"}, labelKeys...)...)
	r.oneOf(node, "args", "rows")
	example.Rows = node.Get("rows")
	for _, row := range r.list(example.Rows, "rows") {
		if row.Kind != List {
			r.mismatch(row, "a row of an aggregate", "a list of arguments")
		}
	}
	if path := example.ExpectedFile(); path != "" {
		r.files = append(r.files, path)
	}
	if example.Expect != nil {
		aside := &decoder{cache: r.cache}
		example.ExpectData = aside.expectedData(example.Expect, "expect", vars)
		example.ExpectDataProblems = aside.problems
		r.add(findings{lapses: aside.lapses, usedVars: aside.usedVars})
	}
}

// ComparesValue reports whether an example of the case expects a value, rows or OUT values, and not only an outcome.
func (e *Example) ComparesValue(c *Case) bool {
	return e.Expect != nil && (c.Procedure == nil || len(e.Expect.Fields) > 0)
}

// ExpectedFile returns the file that ExpectData comes from, or "". For a function that gives no table, it is only a field of a value.
func (e *Example) ExpectedFile() string {
	if file := e.Expect.Get("file"); file != nil && file.Kind == Scalar && e.Expect.Get("rows") == nil {
		return resolve(Text{file.Text, file.Pos})
	}
	return ""
}

func (r *suiteReader) procedureExample(example *Example, node *Node, vars bindings) {
	r.object(node, "an example", append([]string{"args", "expect", "expect_tables", "error"}, labelKeys...)...)
	example.ExpectTables = r.expectedTables(node.Get("expect_tables"), vars)
	if example.Expect.Is("ok") {
		example.Expect = &Node{Kind: Mapping, Pos: example.Expect.Pos}
	} else if example.Expect != nil && example.Expect.Kind != Mapping {
		r.mismatch(example.Expect, "expect", "a mapping of OUT arguments to values, or ok")
	} else if example.Expect != nil && len(example.Expect.Fields) == 0 {
		r.addf(example.Expect.Pos, "this would compare nothing; name the OUT arguments, or write ok if the call only has to finish")
	}
}

func (r *suiteReader) checkCase(read *Case, node *Node) {
	r.refuseKeys(node, "a case that tests a check",
		"examples", "types", "steps", "replay_by", "params", "cte", "compare", "live", "expect_tables", "rules", "error",
		"full_refresh")
	read.Verdict = r.choice(r.required(node, "a case that tests a check", "expect"), "expect", "pass", "warn", "fail")
	read.Check = r.optionalText(node.Get("check"), "check")
	if read.Check == nil {
		return
	}
	var names []string
	for _, check := range r.suite.Checks {
		names = append(names, check.Name)
		if check.Name == read.Check.Value {
			read.Checks = append(read.Checks, check)
			continue
		}
		for _, rule := range check.Rules {
			names = append(names, rule.Name)
			if rule.Name == read.Check.Value {
				narrowed := *check
				narrowed.Rules = []*Rule{rule}
				read.Checks = append(read.Checks, &narrowed)
			}
		}
	}
	if read.Checks == nil && !r.brokenChecks {
		r.addf(read.Check.Pos, "no check or rule named %q in this suite%s", read.Check.Value, suggest.DidYouMean(read.Check.Value, names))
	}
}
