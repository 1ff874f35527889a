package suite

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/base/suggest"
	"github.com/bqproof/bqproof/internal/sql/datafile"
)

var modelTools = []string{"dbt", "dataform"}

// modelSettings is what the entries of models have named so far.
type modelSettings struct {
	own []namedSource
	// read are those of other tools' projects.
	read []*Model
	// sources define the routines of those projects.
	sources []*SQL
}

// A namedSource is a model that may still have to be rendered.
type namedSource struct {
	source
	name string
}

// model returns it without its SQL.
func (n namedSource) model(dataset string) *Model {
	model := &Model{Name: n.name, Table: n.name, Pos: FileStart(n.path)}
	if dot := strings.LastIndexByte(n.name, '.'); dot >= 0 {
		model.Group, model.Name = n.name[:dot], n.name[dot+1:]
	} else if dataset != "" {
		model.Table = dataset + "." + n.name
	}
	if n.inline != nil {
		model.Pos = n.inline.Pos
	}
	return model
}

// named returns the models as far as their names go.
func (s modelSettings) named(dataset string) (models []*Model) {
	for _, each := range s.own {
		if model := each.model(dataset); !slices.ContainsFunc(models, func(other *Model) bool { return other.Table == model.Table }) {
			models = append(models, model)
		}
	}
	return append(models, s.read...)
}

// withModels adds the entries of a models key to the settings.
func (d *decoder) withModels(s settings, node *Node, options Options) settings {
	own := slices.Clone(s.models.own)
	for _, item := range oneOrMany(node) {
		switch {
		case item.Kind == Scalar:
			for _, file := range d.sources(item, "models") {
				own = append(own, namedSource{file, ModelName(file.path)})
			}
		case !d.object(item, "an entry of models", "from", "path", "name", "sql", "file"):
			d.lost = true
		case hasAny(item, "from", "path"):
			var read ProjectModels
			if !d.sound(func() { read = d.modelProject(item, options) }) {
				d.lacksModels = true
			}
			if len(read.Models) > 0 && slices.Contains(s.models.read, read.Models[0]) {
				continue
			}
			s.models.read, s.tables = slices.Concat(s.models.read, read.Models), overlayTables(read.Tables, s.tables)
			s.models.sources = slices.Concat(s.models.sources, read.Sources)
		default:
			name, found := d.text(item.Get("name"), "name").Value, d.source(item)
			if found == nil || name == "" && found.path == "" {
				d.lose(datafile.Problemf(item.Pos, `an entry of models is a path, or has "from", "file", or "name" and "sql"`))
				continue
			}
			own = append(own, namedSource{*found, cmp.Or(name, ModelName(found.path))})
		}
	}
	s.models.own = own
	return s
}

// ModelName returns the name of the model in a file: the file's own, without any of its endings.
func ModelName(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return name
}

func (d *decoder) modelProject(node *Node, options Options) ProjectModels {
	const what = "an entry of models that names a project"
	var project ModelProject
	if !d.sound(func() {
		d.refuseKeys(node, what, "name", "sql", "file")
		project.Tool = d.choice(d.required(node, what, "from"), "from", modelTools...)
		project.Path = resolve(d.text(d.required(node, what, "path"), "path"))
	}) {
		d.lost = true
		return ProjectModels{}
	}
	if options.ReadModels == nil && options.settingsOnly {
		return ProjectModels{}
	}
	if options.ReadModels == nil {
		d.lose(datafile.Problemf(node.Pos, "the models of %s need suite.Options.ReadModels, which bqprooftest sets", project.Tool))
		return ProjectModels{}
	}
	return d.cache.models.get(d, project.Tool+" "+project.Path, node.Pos, func(d *decoder) ProjectModels {
		read, err := options.ReadModels(project)
		d.add(findings{files: read.Files, searches: read.Searches})
		if err != nil {
			d.lose(datafile.Problemf(node.Pos, "%v", err))
		}
		for _, model := range read.Models {
			model.Project = &project
		}
		return read
	})
}

// models renders the models. A mistake in one is its Fault, and so counts only for the cases that reach it.
func (d *decoder) models(s settings, vars bindings) []*Model {
	var models []*Model
	byTable := map[string]*Model{}
	for _, each := range s.models.own {
		model, aside := each.model(s.dataset), &decoder{cache: d.cache}
		model.Full.Query = aside.sqlOf(each.source, vars)
		if model.Full.Query == nil && len(aside.problems) > 0 {
			model.Fault = &aside.problems[0]
		}
		aside.problems, aside.lost = nil, false
		d.add(aside.findings)
		switch other := byTable[model.Table]; {
		case other == nil:
			byTable[model.Table], models = model, append(models, model)
		case other.Pos != model.Pos:
			d.lose(datafile.Problemf(model.Pos, "model %s is defined twice; the other definition is at %s", each.name, other.Pos))
		}
	}
	return append(models, s.models.read...)
}

// modelCall has the function, the group, the name and the version.
var modelCall = lazy.Regexp(`^(ref|source)\(\s*(?:['"]([^'"]+)['"]\s*,\s*)?['"]([^'"]+)['"]\s*` +
	`(?:,\s*(?:v|version)\s*=\s*['"]?([\w.]+)['"]?\s*)?\)$`)

// FindModels returns the models that a name could mean: NAME, GROUP.NAME, a table's name, or a call of ref or source.
// More than one means that it is ambiguous.
func FindModels(models []*Model, name string) []*Model {
	fits := []func(*Model) bool{
		func(m *Model) bool { return m.Name == name && !m.Yields && !m.IsSource },
		func(m *Model) bool { return m.Name == name || m.Group+"."+m.Name == name },
		func(m *Model) bool { return m.Table == name || strings.HasSuffix(m.Table, "."+name) },
	}
	if call := modelCall().FindStringSubmatch(name); call != nil {
		isSource, group, own, version := call[1] == "source", call[2], call[3], call[4]
		isCalled := func(m *Model) bool {
			return m.IsSource == isSource && cmp.Or(group, m.Group) == m.Group && m.Name == own && cmp.Or(version, m.Version) == m.Version
		}
		fits = []func(*Model) bool{func(m *Model) bool { return isCalled(m) && !m.Yields }, isCalled}
	}
	for _, fit := range fits {
		var found []*Model
		for _, model := range models {
			if fit(model) {
				found = append(found, model)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// findModel returns the model that a name means, or nil. That is a mistake if the name is ambiguous, or required to be a model's.
func (d *decoder) findModel(models []*Model, name Text, required bool) *Model {
	switch found := FindModels(models, name.Value); {
	case len(found) == 1:
		return found[0]
	case len(found) > 1:
		d.addf(name.Pos, "%s is ambiguous: it could be %s or %s", name.Value, found[0].Table, found[1].Table)
	case !required || d.lacksModels:
	case len(models) == 0:
		d.addf(name.Pos, `there is no model %s: list the models under "models", in the suite or in %s`, name.Value, ProjectFile)
	default:
		var known []string
		for _, model := range models {
			known = append(known, model.Name)
		}
		wanted := name.Value
		if call := modelCall().FindStringSubmatch(wanted); call != nil {
			wanted = call[3]
		}
		d.addf(name.Pos, "there is no model %s%s", name.Value, suggest.DidYouMean(wanted, known))
	}
	return nil
}

// byTableNames returns the tables, with a project's own name for one replaced by its table's. This is the model under test, or nil.
func (d *decoder) byTableNames(tables []Table, models []*Model, this *Model) []Table {
	renamed := slices.Clone(tables)
	for i, table := range tables {
		model := this
		if table.Name != "this" || this == nil {
			model = d.findModel(models, Text{table.Name, table.Pos}, modelCall().MatchString(table.Name))
		}
		if model == nil {
			continue
		}
		if at := slices.IndexFunc(renamed[:i], func(other Table) bool { return other.Name == model.Table }); at >= 0 {
			d.addf(table.Pos, "%s and %s are the same table", tables[at].Name, table.Name)
		}
		renamed[i].Name = model.Table
	}
	return renamed
}

// withoutCalls spells each ref('a') as a, and each source('a', 'b') as a.b, for a reader that knows the project's names itself.
func withoutCalls(tables []Table) []Table {
	for i, table := range tables {
		if call := modelCall().FindStringSubmatch(table.Name); call != nil && call[1] == "source" {
			tables[i].Name = call[2] + "." + call[3]
		} else if call != nil {
			tables[i].Name = call[3]
		}
	}
	return tables
}

// nameTables applies byTableNames to all that a case gives and expects.
func (r *suiteReader) nameTables(c *Case) {
	models := r.suite.Models
	var first *Model
	for _, step := range c.Steps {
		first = cmp.Or(first, step.Model)
		step.Append, step.Replace = r.byTableNames(step.Append, models, step.Model), r.byTableNames(step.Replace, models, step.Model)
		step.ExpectTables = r.byTableNames(step.ExpectTables, models, step.Model)
	}
	for _, example := range c.Examples {
		example.ExpectTables = r.byTableNames(example.ExpectTables, models, nil)
	}
	c.Given = r.byTableNames(c.Given, models, first)
}

// stepModels gives a step the models as its own values render them, and the one that it runs.
func (r *suiteReader) stepModels(step *Step, own scope) {
	if own.rebinds {
		rendered := r.models(r.shared, own.vars)
		if !slices.EqualFunc(rendered, r.suite.Models, func(a, b *Model) bool { return a.Full.Query == b.Full.Query }) {
			step.Models = rendered
		}
	}
	if own.model == nil {
		return
	}
	step.Model, step.SQL = r.findModel(r.suite.ModelsAt(step), *own.model, true), &SQL{Pos: own.model.Pos}
	switch model := step.Model; {
	case model == nil:
	case model.Kind == InputModel:
		r.addf(own.model.Pos, "%s has no SQL to run: it is an input of the project", own.model.Value)
	case model.Full.Query != nil:
		step.SQL = model.Full.Query
	}
}
