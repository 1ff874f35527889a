package dbt

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/importer/common"
)

//go:embed ask_units.sql
var unitMacros string

// unitAnswers are what dbt has said of the unit tests for which the manifest's SQL will not do.
type unitAnswers struct {
	project *project
	// Tests and Failures go by the tests' ids, and Models, which are there to be held against the manifest, by the models'.
	Tests, Models map[string]rendering
	Failures      map[string]string
	// err is why dbt could not be asked.
	err error
}

// overridden returns the names of the macros that a test overrides, without their packages.
func (p *project) overridden(test *node) (names []string) {
	for _, macro := range common.Fields(test.Overrides.at(p.testPos(test)).Get("macros")) {
		names = append(names, macro.Name[strings.LastIndexByte(macro.Name, '.')+1:])
	}
	return names
}

// hasOverrides does not count one that only asks for the full form, where the manifest has that.
func (p *project) hasOverrides(test *node) bool {
	overrides, count := test.Overrides.at(p.testPos(test)), 0
	for _, kind := range common.Fields(overrides) {
		count += len(kind.Value.Fields)
	}
	if model := p.tested(test); overrides.Get("macros").Get("is_incremental").Is("false") && model.Compiled != "" && isFullForm(model) {
		count--
	}
	return count > 0
}

// need says why a unit test may have other SQL than the manifest has for its model, or is "".
func (p *project) need(test *node) string {
	isTemplate := func(entry *suite.Node) bool {
		return setting(entry, "format") == "sql" && tagOpening().MatchString(setting(entry, "rows"))
	}
	switch model := p.tested(test); {
	case model == nil || !model.isSQL():
	case p.hasOverrides(test):
		return "the test has overrides"
	case model.Compiled == "":
		return "the manifest has no compiled SQL for the model"
	case slices.ContainsFunc(common.Items(test.Given.at(p.testPos(test))), isTemplate):
		return "an input has Jinja"
	case p.calls(model, introspection):
		return "the model looks into tables as it is rendered"
	}
	return ""
}

var targetField = lazy.Regexp(`\btarget\s*[.\[]`)

// leansOnTarget reports whether a model may render otherwise for the user's target than for the one that dbt is given here.
func (p *project) leansOnTarget(model *node) bool {
	if model.Compiled == "" || p.Metadata.Env[Marker] != "" {
		return false
	}
	vars := p.settings.Get("vars")
	return vars != nil && targetField().MatchString(vars.JSON()) || p.mentions(model, nil, targetField().MatchString)
}

// askUnits asks dbt for the SQL of each unit test that needs it.
func (p *project) askUnits() *unitAnswers {
	a := &unitAnswers{project: p}
	var tests, models []*node
	for _, test := range sorted(p.UnitTests) {
		if p.need(test) == "" {
			continue
		}
		tests = append(tests, test)
		if model := p.tested(test); p.leansOnTarget(model) && !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	if tests == nil {
		return a
	}
	a.err = p.ask("units", unitMacros+p.modelMacrosFor(models), a, func(m *mirror) (err error) {
		a.Tests, err = m.run("test", tests)
		if err != nil {
			return err
		}
		a.Failures = m.failures()
		if len(a.Tests)+len(a.Failures) == 0 {
			return m.failure()
		}
		// The second run has the other form of an incremental model.
		a.Models = map[string]rendering{}
		for run := 0; run < 2 && len(models) > 0 && err == nil; run++ {
			var printed map[string]rendering
			printed, err = m.run("run", models)
			models = slices.DeleteFunc(models, func(model *node) bool {
				a.Models[model.ID] = printed[model.ID]
				return printed[model.ID].isListed(model) || p.materialization(model) != "incremental"
			})
		}
		return err
	})
	return a
}

func (p *project) modelMacrosFor(models []*node) string {
	if models == nil {
		return ""
	}
	return modelMacros
}

// lookups find out, without any error, that a table is not there.
var lookups = lazy.Regexp(`(?i)\b(get_relation|load_relation|load_cached_relation|list_relations\w*|information_schema)\b`)

// query returns the model's SQL for a unit test. It gives each input that is a template its rendering.
func (a *unitAnswers) query(test *node, inputs []*input) (*suite.SQL, error) {
	p, model := a.project, a.project.tested(test)
	need := p.need(test)
	answer, answered := a.Tests[test.ID]
	looksUp := need != "" && p.mentions(model, append(p.overridden(test), "is_incremental"), lookups().MatchString)
	isListed := model.Compiled != "" && !p.isBlind(model) && !p.hasOverrides(test) && !slices.ContainsFunc(inputs, isTemplate)
	hasNoUsableAnswer := a.err != nil || looksUp
	switch {
	case need == "", isListed && hasNoUsableAnswer:
		return p.compiled(model, model.Compiled), nil
	case a.err != nil:
		return nil, fmt.Errorf("%s, so dbt must be asked, but %w", need, a.err)
	case !answered:
		return nil, fmt.Errorf("%s, and dbt fails to render it without the warehouse: %s", need, a.Failures[test.ID])
	case looksUp:
		return nil, fmt.Errorf("%s, and the model asks the warehouse which tables it has; override the macro that does", need)
	case p.leansOnTarget(model) && !a.Models[model.ID].isListed(model):
		return nil, fmt.Errorf("%s, and %s", need, otherRendering)
	}
	inputOf := func(each cte) *input {
		i := slices.IndexFunc(inputs, func(in *input) bool { return in.of.inputID() == each.ID })
		if i < 0 {
			return &input{}
		}
		return inputs[i]
	}
	for _, each := range answer.CTEs {
		if in := inputOf(each); isTemplate(in) {
			in.Data.SQL.Text = each.body()
		}
	}
	return p.withTables(model, answer.SQL, answer.CTEs, func(each cte) *node { return inputOf(each).of }), nil
}

func isTemplate(in *input) bool {
	return in.Data != nil && in.Data.SQL != nil && tagOpening().MatchString(in.Data.SQL.Text)
}

// inputID is the id of the ephemeral model that dbt puts in a node's place in a unit test.
func (n *node) inputID() string {
	if n.Source != "" {
		return "model." + n.Package + "." + n.Source + "__" + n.Name
	}
	return "model." + n.Package + "." + n.Name
}
