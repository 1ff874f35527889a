package draft

import (
	"slices"

	"github.com/bqproof/bqproof/generator/suite"
)

// rendering is what the suite says so that its file is rendered.
type rendering struct {
	templating []string
	vars       []suite.Field
	now        *suite.Node
}

// loadRendered loads a case that runs the file, and settles how the file is rendered.
// What the project says comes first, and a guess from the file's text second.
func (d *Draft) loadRendered(whole *draftCase) (*suite.Suite, error) {
	loaded, err := d.loadDated(whole)
	if guess := d.guessTemplating(loaded, err); guess != nil {
		d.templating = guess
		loaded, err = d.loadDated(whole)
	}
	if err != nil {
		return nil, err
	}
	if sql := sqlOf(loaded); sql.IsRendered() {
		d.vars = suite.NestVars(d.neededVars(whole, sql.Text))
	}
	return loaded, nil
}

func sqlOf(loaded *suite.Suite) *suite.SQL { return loaded.Cases[0].Steps[0].SQL }

// loadDated gives the suite a logical date, if the file cannot be rendered without one.
// It is lenient, so that a template which lacks its key still loads.
func (d *Draft) loadDated(whole *draftCase) (loaded *suite.Suite, err error) {
	for _, now := range []*suite.Node{nil, sampleNow()} {
		d.now = now
		model, _ := d.model(whole)
		model.Lenient = true
		if loaded, err = d.Load(model); err == nil {
			break
		}
	}
	return loaded, err
}

// guessTemplating is told how the file loads without the key. In SQL that parses, what looks like a placeholder may be meant as it stands,
// so it is taken for one only beside Jinja, or if values were given.
func (d *Draft) guessTemplating(loaded *suite.Suite, loadErr error) []string {
	if loadErr != nil {
		if !suite.IsForeignTemplate(d.sqlPath) {
			return nil
		}
		text, _ := suite.ReadText(d.sqlPath, suite.Pos{}) // It has just been read.
		return suite.GuessTemplating(&suite.SQL{Text: text, Pos: suite.FileStart(d.sqlPath)})
	}
	sql := sqlOf(loaded)
	guess := suite.GuessTemplating(sql)
	if d.cache.Parser.Parse(sql).Err == nil && d.options.Vars == nil && !slices.Contains(guess, suite.Jinja) {
		return nil
	}
	return guess
}

// neededVars returns those of the flags' values without which the file would not give its text.
func (d *Draft) neededVars(whole *draftCase, text string) []suite.Field {
	trial := *d
	for _, flag := range d.options.Vars {
		kept := trial.options.Vars
		trial.options.Vars = slices.DeleteFunc(slices.Clone(kept), func(other suite.Field) bool { return other.Name == flag.Name })
		if loaded, err := trial.load(whole); err != nil || sqlOf(loaded).Text != text {
			trial.options.Vars = kept
		}
	}
	return trial.options.Vars
}
