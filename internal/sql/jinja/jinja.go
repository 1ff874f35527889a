// Package jinja renders Jinja exactly as Python's Jinja2 does, or refuses by name, and keeps the way back to the template's own lines.
//
// Start at Render. Its settings are Jinja's defaults, with the extensions do and loopcontrols. A template is read by lex.go and
// parse*.go into statements and expressions, which run themselves over the values of package python.
// Every construct has a line in testdata/probes.txt, whose answers were recorded from Jinja2.
package jinja

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/bqproof/bqproof/internal/sql/datafile"
	"github.com/bqproof/bqproof/internal/sql/jinja/python"
)

// Names are variables and functions. A template may change the lists and dicts among them.
type Names map[string]python.Value

// Options is what a template may use.
type Options struct {
	Names Names
	// Filters are added to Jinja's own.
	Filters map[string]Filter
	// Folders are searched, in order, for what it includes, imports or extends. Neither .. nor a link leads out of them.
	Folders []string
	// Lenient makes an undefined name an empty text, as it is by Jinja's default, and not an error.
	Lenient bool
	// Missing words the error of an undefined name, which may have dots. It may be nil.
	Missing func(name string) string

	timeLimit time.Duration
}

// A Filter takes the value before the bar, and the arguments after its name.
type Filter func(value python.Value, c *python.Call) python.Value

// Result is what a rendering gave and used.
type Result struct {
	// SQL is nil after an error.
	SQL *datafile.SQL
	// Files are the paths at which other templates were looked for, found or not.
	Files []string
	// Names holds every variable that the templates name, also where they did not run.
	Names map[string]bool
}

const (
	timeLimit = 10 * time.Second
	// maxCalls bounds how deep macros, recursive loops and files nest, and maxDepth how deep expressions do, through all of those.
	maxCalls = 100
	maxDepth = 10_000
	maxFiles = 200
)

// HasSyntax reports whether a text holds anything that Jinja acts on.
func HasSyntax(text string) bool { return opening().MatchString(text) }

// Render runs a template. One without any of Jinja's syntax is returned as it is, with its last line break.
func Render(source *datafile.SQL, options Options) (result Result, problems datafile.Problems) {
	if !HasSyntax(source.Text) {
		return Result{SQL: source}, nil
	}
	r := &rendering{
		Options: options, Meter: python.NewMeter(cmp.Or(options.timeLimit, timeLimit)), place: place{source, 0},
		named: map[string]bool{}, templates: map[string]*template{}, modules: map[*template]*module{}, captured: map[string]*datafile.SQL{},
	}
	defer func() {
		result.Files, result.Names = r.files, r.named
		switch cause := recover().(type) {
		case nil:
		case python.Error:
			problems = datafile.Problemf(r.place.source.At(r.place.offset), "%s", cause)
		default:
			panic(cause)
		}
	}()
	var output datafile.Rendering
	r.run(r.parse(source), &context{names: options.Names}, &output)
	return Result{SQL: output.SQL(source)}, nil
}

// A rendering is one run of a template, with all that it includes.
type rendering struct {
	Options
	*python.Meter
	// place is what is being read or run, for an error.
	place        place
	calls, depth int
	files        []string
	named        map[string]bool
	templates    map[string]*template // by name; nil if there is no such file
	modules      map[*template]*module
	// captured holds what macros and blocks gave, by its text, so that it keeps its origins on its way to the output.
	captured    map[string]*datafile.SQL
	lastCapture *datafile.SQL
}

type place struct {
	source *datafile.SQL
	offset int
}

func (r *rendering) undefined(why string) python.Undefined {
	return python.Undefined{Why: why, Lenient: r.Lenient}
}

func (r *rendering) missing(name string) python.Undefined {
	if r.Missing != nil {
		return r.undefined(r.Missing(name))
	}
	return r.undefined(fmt.Sprintf("no value for %q", name))
}

// nested runs something that may lead back to itself.
func (r *rendering) nested(run func()) {
	r.calls++
	if r.calls > maxCalls {
		panic(python.Errorf("macros, loops and files nest more than %d deep", maxCalls))
	}
	run()
	r.calls--
}

// partBytes is about what the origin of one piece of output takes.
const partBytes = 64

// wrote keeps an output within the limits, after some bytes were added.
func (r *rendering) wrote(output *datafile.Rendering, bytes int) {
	python.Fit(1, output.Len())
	r.Spend(bytes + partBytes)
}

// capture returns what something writes.
func (r *rendering) capture(write func(output *datafile.Rendering)) string {
	var output datafile.Rendering
	source := r.place.source
	r.nested(func() { write(&output) })
	r.lastCapture = output.SQL(source)
	r.captured[r.lastCapture.Text] = r.lastCapture
	return r.lastCapture.Text
}

// print writes the value that compute returns. Text that a macro gave points into the macro, even if it has been trimmed.
func (r *rendering) print(output *datafile.Rendering, compute func() python.Value) {
	r.lastCapture = nil
	text := python.Str(compute())
	if from := cmp.Or(r.captured[text], r.lastCapture); from != nil && strings.Contains(from.Text, text) {
		start := strings.Index(from.Text, text)
		output.Copy(from, start, start+len(text))
	} else {
		output.Insert(text, r.place.source, r.place.offset)
	}
	r.wrote(output, len(text))
}
