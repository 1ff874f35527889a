package dbt

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/importer/common"
)

// Marker is the variable by which dbt marks its artifacts, under metadata.env, as those of a run on the embedded engine.
const Marker = "BQPROOF"

// A Runner runs the user's dbt against the embedded engine, and returns what it has printed, also if some models fail.
// The tables of one run are there for the next in the same project.
type Runner func(args ...string) (output string, err error)

// rendering is the SQL of one run of a model, or of a unit test, as dbt renders it.
type rendering struct {
	ID, SQL             string
	PreHooks, PostHooks []string
	CTEs                []cte
}

// isListed reports whether it is what the manifest has for a model.
func (r rendering) isListed(model *node) bool {
	return strings.TrimSpace(r.SQL) == strings.TrimSpace(model.Compiled)
}

const otherRendering = "dbt now renders other SQL than the manifest has; write one without the warehouse, by `bqproof dbt compile`"

// ask has some questions put to dbt, in a mirror of the project that has some macros of ours. They fill in the answer.
// That is kept beside the manifest, under the topic's name, since dbt takes a while.
func (p *project) ask(topic, macros string, answer any, questions func(*mirror) error) error {
	key, err := p.key(macros)
	if err != nil {
		return err
	}
	file := filepath.Join(filepath.Dir(p.path), "bqproof-"+topic+".json")
	var kept struct {
		Key    string
		Answer json.RawMessage
	}
	if common.ReadArtifact(file, &kept) == nil && kept.Key == key && json.Unmarshal(kept.Answer, answer) == nil {
		return nil
	}
	if p.settings == nil {
		return fmt.Errorf("there is no %s above %s", projectFile, p.path)
	}
	folder, err := os.MkdirTemp("", "bqproof-mirror-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := p.mirror(folder, macros); err != nil {
		return fmt.Errorf("the project cannot be mirrored: %w", err)
	}
	if err := questions(&mirror{runner: p.run, folder: folder, arguments: p.lastRun().arguments()}); err != nil {
		return err
	}
	if text, err := json.Marshal(map[string]any{"Key": key, "Answer": answer}); err == nil {
		_ = os.WriteFile(file, text, 0o666) // Without it, dbt is asked again.
	}
	return nil
}

// envVarCall has the variable's name, as JSON spells the call.
var envVarCall = lazy.Regexp(`env_var\(\s*(?:'|\\?")(\w+)`)

// key stands for all that dbt's answers depend on: the manifest, the last run's arguments, and the variables that the project reads.
func (p *project) key(macros string) (string, error) {
	manifest, err := os.ReadFile(p.path)
	settings, _ := os.ReadFile(filepath.Join(p.root, projectFile)) // Without one, dbt is not asked.
	hash := sha256.New()
	fmt.Fprintln(hash, macros, p.lastRun().arguments())
	for _, text := range [][]byte{manifest, settings} {
		hash.Write(text)
		for _, call := range envVarCall().FindAllSubmatch(text, -1) {
			setTo, isSet := os.LookupEnv(string(call[1]))
			fmt.Fprintln(hash, setTo, isSet)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// A mirror is a folder of links to a project's files, in which the materializations only print what they are given.
type mirror struct {
	runner    Runner
	folder    string
	arguments []string
	// output is that of the last run.
	output string
}

const mirrorTarget = "bqproof_target"

// run runs one of dbt's commands on some nodes, and returns what they have printed, by their ids. That is nil with an error.
func (m *mirror) run(command string, nodes []*node) (_ map[string]rendering, err error) {
	args := append([]string{command, "--quiet", "--no-use-colors", "--project-dir", m.folder, "--target-path", mirrorTarget,
		"--log-path", filepath.Join(m.folder, mirrorTarget)}, m.arguments...)
	args = append(args, "--select")
	for _, each := range nodes {
		if each.Kind == "unit_test" {
			args = append(args, "unit_test:"+each.Package+"."+each.Name)
		} else {
			args = append(args, "fqn:"+strings.Join(each.FQN, "."))
		}
	}
	if m.output, err = m.runner(args...); err != nil {
		return nil, err
	}
	found := map[string]rendering{}
	for _, text := range strings.Split(m.output, `{"bqproof": `)[1:] {
		var printed rendering
		if json.NewDecoder(strings.NewReader(text)).Decode(&printed) == nil {
			found[printed.ID] = printed
		}
	}
	return found, nil
}

// failure is the error of a run that has come to no node.
func (m *mirror) failure() error { return errors.New("it fails: " + oneLine(m.output)) }

// failures returns the messages of the nodes that have failed in the last run, by their ids.
func (m *mirror) failures() map[string]string {
	messages := map[string]string{}
	for _, result := range readResults(filepath.Join(m.folder, mirrorTarget)).Results {
		if result.Status == "error" && strings.HasPrefix(result.ID, "unit_test.") {
			messages[result.ID] = oneLine(result.Message)
		}
	}
	return messages
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// results is the part of run_results.json that is read.
type results struct {
	Metadata metadata
	Args     struct {
		Which, Target string
		Vars          json.RawMessage
		Empty         bool
		Sample        *struct{}
	}
	Results []struct {
		ID              string `json:"unique_id"`
		Status, Message string
	}
}

// readResults returns the zero value if a folder has none.
func readResults(folder string) (read results) {
	if common.ReadArtifact(filepath.Join(folder, "run_results.json"), &read) != nil {
		return results{}
	}
	return read
}

// lastRun returns the results of the run that wrote the manifest. Those of an earlier one, which dbt parse leaves, do not count.
func (p *project) lastRun() results {
	if p.results == nil {
		p.results = new(readResults(filepath.Dir(p.path)))
		if p.results.Metadata.Invocation != p.Metadata.Invocation {
			p.results = &results{}
		}
	}
	return *p.results
}

// arguments returns the run's target and variables.
func (r results) arguments() (args []string) {
	if r.Args.Target != "" {
		args = append(args, "--target", r.Args.Target)
	}
	if r.Args.Vars != nil {
		args = append(args, "--vars", string(r.Args.Vars))
	}
	return args
}

// mirror fills a folder with links to the project's files, with some macros of ours among its own, and with a project file
// that names the manifest's project and dataset.
func (p *project) mirror(folder, ours string) error {
	root, err := filepath.Abs(p.root)
	if err != nil {
		return err
	}
	macros := foldersIn(p.settings, "macro-paths", "macros")
	if len(macros) == 0 || !filepath.IsLocal(macros[0]) {
		return errors.New("its macro-paths begin with no folder of its own")
	}
	to := folder
	for _, next := range append(strings.Split(filepath.Clean(macros[0]), string(filepath.Separator)), "") {
		entries, _ := os.ReadDir(root) // The project may have no macros.
		for _, entry := range entries {
			if name := entry.Name(); name != next && name != suite.ProjectFile {
				err = errors.Join(err, os.Symlink(filepath.Join(root, name), filepath.Join(to, name)))
			}
		}
		root, to = filepath.Join(root, next), filepath.Join(to, next)
		err = errors.Join(err, os.MkdirAll(to, 0o700))
	}
	project, dataset := p.target()
	settings := fmt.Sprintf("{project: %s, dataset: %s}\n", suite.JSONString(project), suite.JSONString(dataset))
	return errors.Join(err, os.WriteFile(filepath.Join(to, "bqproof_render.sql"), []byte(ours), 0o600),
		os.WriteFile(filepath.Join(folder, suite.ProjectFile), []byte(settings), 0o600))
}

// target returns the project and the dataset for which the manifest was compiled, as far as its models tell them.
func (p *project) target() (project, dataset string) {
	stem := ""
	for _, each := range sorted(p.Nodes) {
		config := p.config(each)
		if setting(config, "database") == "" {
			project = cmp.Or(project, each.Database)
		}
		if own := setting(config, "schema"); own == "" {
			dataset = cmp.Or(dataset, each.Schema)
		} else {
			stem = cmp.Or(stem, strings.TrimSuffix(each.Schema, "_"+own))
		}
	}
	return cmp.Or(project, "local"), cmp.Or(dataset, stem, "dbt")
}
