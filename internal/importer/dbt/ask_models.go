package dbt

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/importer/common"
)

// renderings are what dbt has said of the models for which its manifest is not enough.
type renderings struct {
	project *project
	// Runs are the full one and the incremental one, by the models' ids.
	Runs [2]map[string]rendering
	// err is why dbt could not be asked.
	err error
}

// listed returns what the manifest has of a model. A hook outside a transaction is one that the BigQuery adapter never runs.
func (p *project) listed(of *node) rendering {
	hooks := func(key string) (texts []string) {
		for _, hook := range common.Items(p.config(of).Get(key)) {
			if !hook.Get("transaction").Is("false") {
				texts = append(texts, common.Text(hook.Get("sql")))
			}
		}
		return texts
	}
	return rendering{ID: of.ID, SQL: of.Compiled, PreHooks: hooks("pre-hook"), PostHooks: hooks("post-hook")}
}

// lack says what the manifest lacks of a model, or is "".
func (p *project) lack(of *node) string {
	switch {
	case of.Kind != "model" || of.Compiled == "" || p.isEphemeral(of):
	case p.hasTemplatedHooks(of):
		return "the manifest holds its hooks before they are rendered"
	case p.materialization(of) == "incremental" && p.calls(of, testsOfExistence):
		return "the manifest holds only one of its two forms"
	}
	return ""
}

var tagOpening = lazy.Regexp(`\{[{%#]`)

func (p *project) hasTemplatedHooks(of *node) bool {
	listed := p.listed(of)
	return slices.ContainsFunc(slices.Concat(listed.PreHooks, listed.PostHooks), tagOpening().MatchString)
}

var (
	jinjaComment = lazy.Regexp(`(?s)\{#.*?#\}`)
	// blockTag has a tag's word and the rest of it, and then the text up to whatever might be another tag.
	blockTag = lazy.Regexp(`(?s)\{%[-+]?\s*(\w+)\s*(.*?)\s*[-+]?%\}([^{]*)`)
)

// isFullForm reports whether a model was certainly compiled for a full run: its compiled SQL lacks the text that opens
// an {% if is_incremental() %} which lies in no other block.
func isFullForm(of *node) bool {
	depth := 0
	for _, tag := range blockTag().FindAllStringSubmatch(jinjaComment().ReplaceAllString(of.Raw, "{##}"), -1) {
		word, rest := tag[1], tag[2]
		firstLine, _, _ := strings.Cut(strings.TrimSpace(tag[3]), "\n")
		switch {
		case word == "if" && rest == "is_incremental()" && depth == 0 && !strings.Contains(of.Compiled, strings.TrimSpace(firstLine)):
			return true
		case strings.HasPrefix(word, "end"):
			depth--
		case slices.Contains([]string{"if", "for", "call", "macro", "filter", "with", "raw"}, word),
			word == "set" && !strings.Contains(rest, "="):
			depth++
		}
	}
	return false
}

var (
	// testsOfExistence let a model render otherwise once its table exists.
	testsOfExistence = []string{"is_incremental", "should_full_refresh", "get_relation", "load_relation", "load_cached_relation"}
	// introspection puts what tables hold into a model's SQL.
	introspection = []string{
		"run_query", "load_result", "adapter.execute", "get_columns_in_relation", "get_missing_columns", "list_relations",
	}
)

// isBlind reports whether a node may have been compiled by looking into tables that the embedded engine did not have.
// Only dbt build makes each table before it compiles what reads that.
func (p *project) isBlind(of *node) bool {
	return p.Metadata.Env[Marker] != "" && p.lastRun().Args.Which != "build" && p.calls(of, introspection)
}

// calls reports whether a model, its hooks or the macros behind them mention any of some names.
func (p *project) calls(of *node, names []string) bool {
	return p.mentions(of, nil, func(code string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(code, name) })
	})
}

// mentions reports whether something is found in a model, its hooks or the macros behind them, but for those with some names.
func (p *project) mentions(of *node, skipped []string, isFound func(code string) bool) bool {
	listed, seen := p.listed(of), map[string]bool{}
	var search func(code string, macros []string) bool
	search = func(code string, macros []string) bool {
		return isFound(code) || slices.ContainsFunc(macros, func(id string) bool {
			isNew := !seen[id] && !slices.Contains(skipped, p.Macros[id].Name)
			seen[id] = true
			return isNew && search(p.Macros[id].SQL, p.Macros[id].DependsOn.Macros)
		})
	}
	return search(strings.Join(slices.Concat(listed.PreHooks, []string{of.Raw}, listed.PostHooks), "\n"), of.DependsOn.Macros)
}

// of returns one run of a model. What dbt renders here counts only if it agrees with the manifest, since the variables,
// the target and the tables that a model looks into may differ from those of the user's own run.
func (r *renderings) of(model *node, incremental bool) (rendering, error) {
	p, lack := r.project, r.project.lack(model)
	if lack == "" || !incremental && isFullForm(model) && !p.hasTemplatedHooks(model) {
		return p.listed(model), nil
	}
	full, again := r.Runs[0][model.ID], r.Runs[1][model.ID]
	wanted := full
	if incremental {
		wanted = again
	}
	var why string
	switch {
	case r.err != nil:
		return wanted, fmt.Errorf("%s, so dbt must be asked, but %w", lack, r.err)
	case wanted.ID == "":
		why = "dbt fails to render it without the warehouse; `bqproof dbt run --select " + model.Name + "` shows why"
	case !full.isListed(model) && !again.isListed(model):
		why = otherRendering
	case (!wanted.isListed(model) || p.hasTemplatedHooks(model)) && p.calls(model, introspection):
		why = "it looks into tables as it is rendered, so only `bqproof dbt run` can build it"
	default:
		return wanted, nil
	}
	return wanted, fmt.Errorf("%s, and %s", lack, why)
}

//go:embed ask_models.sql
var modelMacros string

// askModels asks dbt for all that the manifest lacks of its models.
// The first run leaves an empty table for each incremental model, so that the second renders its other form.
func (p *project) askModels() *renderings {
	if p.asked != nil {
		return p.asked
	}
	r := &renderings{project: p}
	p.asked = r
	wanted := slices.DeleteFunc(sorted(p.Nodes), func(each *node) bool { return p.lack(each) == "" })
	if len(wanted) == 0 {
		return r
	}
	r.err = p.ask("models", modelMacros, r, func(m *mirror) (err error) {
		switch r.Runs[0], err = m.run("run", wanted); {
		case err != nil:
		case len(r.Runs[0]) == 0:
			err = m.failure()
		case slices.ContainsFunc(wanted, func(each *node) bool { return p.materialization(each) == "incremental" }):
			r.Runs[1], err = m.run("run", wanted)
		}
		return err
	})
	return r
}
