package suite

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/base/suggest"
	"github.com/bqproof/bqproof/internal/base/tmpllimit"
	"github.com/bqproof/bqproof/internal/sql/datafile"
)

const (
	templateEnding  = ".tmpl"
	maxIncludeDepth = 20
)

func isTemplate(path string) bool { return strings.EqualFold(filepath.Ext(path), templateEnding) }

// TemplateOf returns the text of the template that some SQL was rendered from, or "".
func TemplateOf(sql *SQL) string {
	if sql.IsRendered() {
		var texts []string
		for _, written := range sql.Written() {
			texts = append(texts, written.Text)
		}
		return strings.Join(texts, "\n")
	}
	if !isTemplate(sql.Pos.File) || sql.Pos != FileStart(sql.Pos.File) {
		return ""
	}
	text, _ := ReadText(sql.Pos.File, sql.Pos) // It has been read before.
	return text
}

// render runs a template over the vars.
func (d *decoder) render(path, text string, vars []Field) (rendered string, ok bool) {
	values := templateValue(&Node{Kind: Mapping, Fields: vars})
	d.cache.meter.Reset()
	run := rendering{decoder: d, named: templateNames{added: map[*template.Template]bool{}}}
	rendered, err := run.execute(path, text, values)
	d.usedVars = append(d.usedVars, slices.DeleteFunc(slices.Clone(vars), func(field Field) bool { return !run.named.has(field.Name) })...)
	if err != nil && !errors.Is(err, errReported) {
		d.lose(templateProblem(path, err, vars))
	}
	return rendered, err == nil
}

// goAction matches what only Go's templates have: an action with a value such as .name or $x.
var goAction = lazy.Regexp(`\{\{-?(?:[^{}'"]*[\s(])?[.$][\pL_]`)

// isGoTemplate reports whether a text is a valid template of Go's with an action, or is plainly meant to be one.
func (d *decoder) isGoTemplate(path, text string) bool {
	_, err := (&rendering{decoder: d}).parse(path, text)
	return err == nil && strings.Contains(text, "{{") || goAction().MatchString(text)
}

// IsForeignTemplate reports whether a file's name ends in .tmpl, though it is not one of Go's templates.
func IsForeignTemplate(path string) bool {
	d := &decoder{cache: &fileCache{}}
	text, ok := d.read(path, FileStart(path))
	return ok && isTemplate(path) && !d.isGoTemplate(path, text)
}

// errReported stops a template for a mistake that has been recorded.
var errReported = errors.New("already reported")

// A rendering is one run of a template, with all that it includes.
type rendering struct {
	*decoder
	depth int
	named templateNames
}

func (r *rendering) parse(path, text string) (*template.Template, error) {
	return template.New(path).Option("missingkey=error").Funcs(r.cache.meter.Functions()).Funcs(r.functions(path)).Parse(text)
}

func (r *rendering) execute(path, text string, value any) (string, error) {
	parsed := r.cache.templates.get(r.decoder, path, FileStart(path), func(d *decoder) *template.Template {
		parsed, err := r.parse(path, text)
		if err != nil {
			problems := templateProblem(path, err, nil)
			if IsSQLFile(path) && !goAction().MatchString(text) && !tmpllimit.ParsesWithAllOfSprig(text) {
				problems[0].Message += TemplatingHint(&SQL{Text: text, Pos: FileStart(path)})
			}
			d.lose(problems)
			return nil
		}
		tmpllimit.Loops(parsed)
		return parsed
	})
	if parsed == nil {
		return "", errReported
	}
	r.named.add(parsed)
	var output tmpllimit.Text
	err := parsed.Funcs(r.functions(path)).Execute(&output, value)
	return output.String(), err
}

// functions are those that depend on the file.
func (r *rendering) functions(path string) template.FuncMap {
	return template.FuncMap{
		"include": func(name string, value any) (string, error) {
			return r.include(resolve(Text{filepath.FromSlash(name), FileStart(path)}), value)
		},
	}
}

// include returns another file's text, rendered over value if it is a template, without its last line break.
func (r *rendering) include(path string, value any) (string, error) {
	if r.depth >= maxIncludeDepth {
		return "", fmt.Errorf("files include each other more than %d deep", maxIncludeDepth)
	}
	if err := r.cache.meter.Turn(); err != nil {
		return "", err
	}
	reader := decoder{cache: r.cache}
	text, ok := reader.read(path, FileStart(path))
	r.files = append(r.files, path)
	if !ok {
		return "", errors.New(reader.problems[0].Message)
	}
	var err error
	if isTemplate(path) {
		r.depth++
		text, err = r.execute(path, text, value)
		r.depth--
	}
	return strings.TrimSuffix(text, "\n"), err
}

// templateProblem places the innermost cause of an error of text/template, which gives positions only as text.
func templateProblem(path string, err error, vars []Field) Problems {
	pos, message := FileStart(path), err.Error()
	place := regexp.MustCompile(`template: (.+?):(\d+):(?:(\d+):)? (?:executing ".*?" at <.*?>: )?`)
	places := place.FindAllStringSubmatchIndex(message, -1)
	if len(places) > 0 {
		last := places[len(places)-1]
		pos.File = message[last[2]:last[3]]
		pos.Line, _ = strconv.Atoi(message[last[4]:last[5]])
		if last[6] >= 0 {
			column, _ := strconv.Atoi(message[last[6]:last[7]])
			pos.Column = column + 1
		}
		message = strings.TrimPrefix(message[last[1]:], "error calling "+tmpllimit.TurnFunction+": ")
	}
	if key, missing := strings.CutPrefix(message, "map has no entry for key "); missing {
		message = noValue(strings.Trim(key, `"`), vars)
	} else if match := regexp.MustCompile(`^function "(.*)" not defined`).FindStringSubmatch(message); match != nil {
		message += suggest.DidYouMean(match[1], slices.Sorted(maps.Keys(new(tmpllimit.Meter).Functions())))
	}
	return datafile.Problemf(pos, "template: %s", message)
}

// nullValue is false in a condition, and prints as both YAML and SQL spell it.
type nullValue string

func (nullValue) String() string { return "null" }

// templateValue gives a scalar a Go type only where it then prints as it was typed, so that 1.10 and 007 stay just that.
func templateValue(node *Node) any {
	switch node.Kind {
	case Null:
		return nullValue("")
	case List:
		items := make([]any, len(node.Items))
		for i, item := range node.Items {
			items[i] = templateValue(item)
		}
		return items
	case Mapping:
		fields := make(map[string]any, len(node.Fields))
		for _, field := range node.Fields {
			fields[field.Name] = templateValue(field.Value)
		}
		return fields
	}
	if node.Quoted {
		return node.Text
	}
	if value, ok := datafile.BoolOf(node); ok {
		return value
	}
	if value, err := strconv.Atoi(node.Text); err == nil && strconv.Itoa(value) == node.Text {
		return value
	}
	if value, err := strconv.ParseFloat(node.Text, 64); err == nil && fmt.Sprint(value) == node.Text {
		return value
	}
	return node.Text
}
