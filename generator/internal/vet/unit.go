package vet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/internal/bind"
	"github.com/bqproof/bqproof/generator/internal/source"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/syntax"
)

// unit is SQL that is checked as one: a definition, a script, a run of a model, or a piece of a file that cannot be parsed.
type unit struct {
	scope *scope
	in    *setting
	name  string
	pos   suite.Pos
	key   unitKey
	sql   *suite.SQL
	file  *source.File
	// definition is nil for a script, which makes some tables and views.
	definition *source.Definition
	makes      []object
	// form is set for a run of a model, which has its file only once it is composed. Full is the first run of an incremental one.
	form *bind.Form
	full *unit
	// earlier, if it is set, stands for the table that the last run of the model has left.
	earlier *madeTable
	// start and end are the places of its first and last characters.
	start, end suite.Pos

	// cycle is the fault of the cycle that it is in, if any. Only the unit that closes that reports it.
	cycle       *suite.Problem
	closesCycle bool
	// isOpen is set while it is being checked, and isReady once all that it is known to use has been.
	isOpen, isReady bool
	outcome         *outcome
}

// object tells a table, view or routine from any other. One file may define several at one place, as JavaScript does for Dataform.
type object struct {
	pos  suite.Pos
	name string
}

func objectOf(definition *source.Definition) object { return object{definition.Pos(), definition.Name} }

// unitKey is the same for the same SQL in any suite.
type unitKey struct {
	pos  suite.Pos
	text string
}

func (u *unit) isScript() bool { return u.definition == nil }

func (u *unit) holds(pos suite.Pos) bool { return isWithin(pos, u.start, u.end) }

func isWithin(pos, start, end suite.Pos) bool {
	compare := func(a, b suite.Pos) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }
	return pos.File == start.File && compare(start, pos) <= 0 && compare(pos, end) <= 0
}

// divide adds the units of a text to a setting. In sources, a temp function serves other files too.
func (s *scope) divide(sql *suite.SQL, in *setting, isSource bool) (units []*unit) {
	add := func(name string, file *source.File, definition *source.Definition) *unit {
		u := &unit{scope: s, in: in, name: name, sql: sql, file: file, definition: definition}
		span := syntax.Span{End: len(file.Text)}
		u.pos = file.Origin(0)
		if definition != nil {
			span, u.pos = definition.Span, definition.Pos()
			in.makers.Set(objectOf(definition), u)
		}
		u.start, u.end, u.key = file.Origin(span.Start), file.Origin(span.End), unitKey{u.pos, file.Text[span.Start:span.End]}
		units = append(units, u)
		return u
	}
	definitions, broken := s.Contents(sql)
	var script *unit
	whole := s.Parser.Parse(sql)
	if whole.Err != nil {
		for _, piece := range broken {
			add("statement", piece, nil)
			s.noteLost(piece)
		}
	} else if s.isScript(whole, definitions, isSource) {
		script = add(scriptName(whole), whole, nil)
	}
	for _, definition := range definitions {
		switch temporary := definition.Has(syntax.Temporary); {
		case temporary && (script != nil || !isSource):
		case script != nil && !definition.IsRoutine():
			script.makes = append(script.makes, objectOf(definition))
			in.makers.Set(objectOf(definition), script)
		case whole.Err != nil && isInScript(definition.File): // which may have lost its variables and temp tables to the error
		default:
			add(strings.ToLower(definition.Object.String())+" "+definition.Name, definition.File, definition)
		}
	}
	in.add(sql.Pos.File, units)
	return units
}

var createdName = lazy.Regexp(`(?i)\bCREATE\s+(?:[A-Z]+\s+){0,4}(?:TABLE|VIEW|FUNCTION|PROCEDURE)\s+` +
	`(?:IF\s+NOT\s+EXISTS\s+)?([\w.\x60-]+)`)

// noteLost guesses what SQL that cannot be parsed would define. That only decides which cause its readers are given.
func (s *scope) noteLost(broken *source.File) {
	for _, match := range createdName().FindAllStringSubmatch(broken.Text, -1) {
		s.lost.Add(strings.ReplaceAll(match[1], "`", ""), faultGap(*broken.SyntaxError()))
	}
}

func isInScript(piece *source.File) bool { return slices.ContainsFunc(piece.Statements(), needsScript) }

// needsScript reports whether a statement is anything but a definition that stands by itself.
func needsScript(statement *syntax.Node) bool {
	create := syntax.AsCreate(statement)
	return create == nil || create.Has(syntax.Temporary) && !create.Object.IsRoutine()
}

// isScript reports whether the statements of a file have to be checked in their order. Those that only prepare for its definitions,
// or add to one, do not call for that.
func (s *scope) isScript(file *source.File, definitions []*source.Definition, isSource bool) bool {
	defined := map[string]*source.Definition{}
	return slices.ContainsFunc(file.Statements(), func(statement *syntax.Node) bool {
		definition, drop, alter := source.Define(file, statement), syntax.AsDrop(statement), syntax.AsAlter(statement)
		switch {
		case statement.Kind == syntax.CreateSchemaStatement:
			return definitions == nil
		case drop != nil:
			return !isRemade(drop, definitions) || defined[drop.Target.Name()] != nil
		case alter != nil:
			altered := defined[alter.Target.Name()]
			return altered == nil || altered.Object != syntax.Table || altered.HasRows() || alter.NewName != nil ||
				source.IsAboutForeignKeys(alter)
		case definition == nil || needsScript(statement):
			return true
		}
		_, taken := s.twice[definition.Pos()]
		again := defined[definition.Name] != nil
		defined[definition.Name] = definition
		return definition.Has(syntax.Temporary) && (taken || !isSource) || !definition.IsRoutine() && (again || hasParameters(statement))
	})
}

func isRemade(drop *syntax.Drop, definitions []*source.Definition) bool {
	return slices.ContainsFunc(definitions, func(definition *source.Definition) bool { return definition.Name == drop.Target.Name() })
}

func scriptName(file *source.File) string {
	if statements := file.Statements(); len(statements) == 1 && statements[0].Kind == syntax.QueryStatement {
		return "query"
	}
	return "script"
}
