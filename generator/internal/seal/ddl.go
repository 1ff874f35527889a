package seal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/internal/source"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/syntax"
)

// create seals a CREATE. Views and routines are inlined or declared where they are used, so nothing is left of theirs.
func (s *scriptSealer) create(definition *source.Definition) string {
	defer s.forget()
	delete(s.doubtful, definition)
	switch definition.Kind {
	case source.Table:
		return s.createTable(definition)
	case source.View:
		s.createView(definition)
	default:
		s.createRoutine(definition)
	}
	s.defined = append(s.defined, definition)
	return ""
}

// mayDefine reports whether a CREATE takes effect, given whether its name is taken.
func (s *scriptSealer) mayDefine(definition *source.Definition, taken bool) bool {
	switch {
	case !taken:
		return true
	case source.Has(definition.Node, "is_if_not_exists"):
	case !source.Has(definition.Node, "is_or_replace"):
		s.fail(definition.Pos(), fmt.Errorf("Already Exists: %s", definition.Name))
	case s.conditional > 0:
		s.Refuse(definition.Pos(), "%s is replaced inside a branch or loop", definition.Name)
	default:
		return true
	}
	return false
}

func (s *scriptSealer) createRoutine(definition *source.Definition) {
	made := pickRoutine(s.World, &s.madeHere, definition.Name, definition.Pos())
	if made == nil {
		made = &madeRoutine{}
		s.madeHere.Add(definition.Name, made)
	}
	if s.mayDefine(definition, made.definition != nil) {
		made.definition = definition
		s.forget()
		s.routine(definition.Name, definition.Pos())
	}
}

func (s *scriptSealer) createView(definition *source.Definition) {
	t := s.madeTable(definition.Name, definition.Pos())
	if t == nil {
		t = &table{origin: origin{key: definition.Name}}
		s.made.Add(definition.Name, t)
	}
	if t.temp != "" {
		s.Refuse(definition.Pos(), "%s is both a table and a view in this case", definition.Name)
	} else if s.mayDefine(definition, t.definition != nil) {
		t.definition = definition
		s.compute(t)
	}
}

// tableToCreate returns the table that a CREATE TABLE makes or replaces, and whether it is there already. It is nil on a mistake.
func (s *scriptSealer) tableToCreate(definition *source.Definition) (t *table, exists bool) {
	name, pos := definition.Name, definition.Pos()
	bare, inSession := temporaryName(name)
	if inSession || source.Has(definition.Node, "is_temp") {
		exists = s.temporary[bare] != nil
		return s.temporary.get(bare, func() *table {
			t := &table{origin: origin{key: bare}, isTemporary: true}
			s.keep(t)
			return t
		}), exists
	}
	o := s.origin(name, pos)
	made := pick(s.World, &s.made, name, pos).Value
	if made != nil || s.isLive(name) || s.stored[o.key] != nil || s.fixture(o.supply, o.declared).hasRows {
		return s.target(name, pos), true
	}
	if o.supply != nil {
		o.supply.used = true
	}
	t = &table{origin: origin{key: name}, isMade: true, written: true}
	s.keep(t)
	s.made.Add(name, t)
	return t, false
}

func (s *scriptSealer) createTable(definition *source.Definition) string {
	p := s.definitionPiece(definition)
	p.surroundings = s.around
	s.analyze(p)
	patch := s.rewrite(p, recursionGuard(definition.Query()))
	t, exists := s.tableToCreate(definition)
	if t == nil {
		return ""
	}

	node, shape := definition.Node, t.shape
	if p.description != nil {
		described := *p.description.Table
		described.Name = t.key
		described.Columns = withPseudoColumns(described, &fixture{})
		shape = s.shape(described)
	}
	if !exists || t.dropped || !source.Has(node, "is_if_not_exists") {
		switch t.shape = shape; {
		case p.blind:
			t.shape, t.standing = nil, opaque
		case p.description == nil:
			t.standing = broken
		}
	}
	t.dropped, t.fixture.hasRows = false, true

	sql := "CREATE TEMP TABLE "
	if source.Has(node, "is_or_replace") {
		sql = "CREATE OR REPLACE TEMP TABLE "
	} else if source.Has(node, "is_if_not_exists") {
		sql += "IF NOT EXISTS "
	}
	sql += t.temp
	if p.description != nil && (definition.ListsColumns() || definition.Query() == nil) {
		sql += " " + s.columnList(shape)
	}
	for _, child := range node.Children {
		if child.Kind == "Query" || child.Kind == "CopyDataSource" || child.Kind == "CloneDataSource" {
			sql += " AS\n" + patch.Text(child.Span)
		}
	}
	return sql
}

func (s *scriptSealer) alter(node *syntax.Node) string {
	path := node.Children[0]
	actions := node.Child("AlterActionList").Children
	if slices.ContainsFunc(actions, func(action *syntax.Node) bool { return action.Kind == "RenameToClause" }) {
		s.Refuse(s.file.Origin(node.Start), "a table is renamed")
		return ""
	}
	t := s.target(source.Name(path), s.file.Origin(path.Start))
	if t == nil {
		return ""
	}
	p := newPiece(s.file, node, s.around)
	if s.analyze(p, t.standing); p.description != nil && p.description.Table != nil {
		t.shape = s.shape(*p.description.Table)
	}
	defer s.forget()
	if !slices.ContainsFunc(actions, func(action *syntax.Node) bool { return action.Kind != "SetOptionsAction" }) {
		return "" // a temp table takes few options, and none changes its rows
	}
	patch := s.rewrite(p, nil)
	patch.Replace(path.Span, t.temp)
	return patch.Text(node.Span)
}

func (s *scriptSealer) drop(node *syntax.Node) string {
	path := node.Child("PathExpression")
	if path == nil {
		return s.refuse(node)
	}
	defer s.forget()
	name := suite.Text{Value: source.Name(path), Pos: s.file.Origin(path.Start)}
	ifExists := source.Has(node, "is_if_exists")
	switch kind := string(node.Kind) + " " + node.Detail; {
	case strings.Contains(kind, "Function") || strings.Contains(kind, "PROCEDURE"):
		made := pickRoutine(s.World, &s.madeHere, name.Value, name.Pos)
		if made == nil {
			made = &madeRoutine{}
			s.madeHere.Add(name.Value, made)
		}
		made.definition = nil
	case strings.Contains(kind, "VIEW") || strings.Contains(kind, "MaterializedView"):
		if t := s.madeTable(name.Value, name.Pos); t != nil && t.temp == "" {
			t.definition, t.view = nil, nil
		} else if !ifExists {
			return s.refuse(node)
		}
	case strings.HasPrefix(kind, "DropStatement TABLE"):
		return s.dropTable(name, ifExists)
	default:
		return s.refuse(node)
	}
	return ""
}

func (s *scriptSealer) dropTable(name suite.Text, ifExists bool) string {
	o := s.origin(name.Value, name.Pos)
	if ifExists && s.madeTable(name.Value, name.Pos) == nil && s.stored[o.key] == nil && !s.isLive(name.Value) && !s.fixture(o.supply, o.declared).hasRows {
		return ""
	}
	t := s.target(name.Value, name.Pos)
	if t == nil {
		return ""
	}
	t.dropped = true
	if ifExists {
		return "DROP TABLE IF EXISTS " + t.temp
	}
	return "DROP TABLE " + t.temp
}
