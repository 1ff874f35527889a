package seal

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/generator/internal/source"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/dialect"
	"github.com/bqproof/bqproof/internal/ir"
	"github.com/bqproof/bqproof/internal/script"
	"github.com/bqproof/bqproof/internal/syntax"
	"github.com/bqproof/bqproof/internal/value"
)

func undeclared(name string) error { return errors.New("Undeclared variable: " + name) }

// call inlines a procedure as a block, since BigQuery has no temp ones.
func (s *scriptSealer) call(node *syntax.Node) string {
	name, pos := source.Name(node.Children[0]), s.file.Origin(node.Start)
	callee := s.routine(name, pos)
	arguments := slices.Collect(node.ChildrenOf("TVFArgument"))
	switch {
	case callee == nil && s.blameSyntax(name), callee != nil && callee.standing == broken:
	case callee == nil || callee.definition == nil:
		s.Refuse(pos, "the body of the procedure %s is not in sources", name)
	case callee.definition.Kind != source.Procedure:
		s.fail(pos, fmt.Errorf("%s is not a procedure", name))
	case s.open[callee.definition]:
		s.Refuse(pos, "the procedure %s calls itself", name)
	case len(arguments) != len(callee.signature.Parameters):
		s.fail(pos, fmt.Errorf("Procedure %s expects %d argument(s); %d provided", name, len(callee.signature.Parameters), len(arguments)))
	case s.mayInline(pos):
		return s.inline(callee, arguments)
	}
	return ""
}

func (s *scriptSealer) inline(callee *routine, arguments []*syntax.Node) string {
	file := callee.definition.File
	inner := &scriptSealer{World: s.World, run: s.run, file: file, patch: source.NewPatch(file.Text), prefix: s.NewName("p") + "_"}
	var before, after strings.Builder
	var parameterNames []string
	for i, parameter := range callee.signature.Parameters {
		argument := arguments[i].Children[0]
		sql, t := s.sealExpression(s.file, argument, s.around, parameter.Type)
		local := inner.addVariable(parameter.Name, t)
		parameterNames = append(parameterNames, parameter.Name)
		fmt.Fprintf(&before, "DECLARE %s %s", local, inner.around.variables[i].Type)
		if parameter.Mode != ir.Out {
			before.WriteString(" DEFAULT " + sql)
		}
		before.WriteString(";\n")
		if parameter.Mode != ir.In {
			if argument.Kind != "PathExpression" || len(argument.Children) != 1 {
				s.fail(s.file.Origin(argument.Start), fmt.Errorf("the argument for %s must be a variable, since it takes a value back", parameter.Name))
			}
			fmt.Fprintf(&after, "SET %s = %s;\n", sql, local)
		}
	}

	body := callee.definition.Node.Child("Script")
	if _, err := script.Build(file.Text, body, parameterNames...); err != nil {
		s.fail(file.PosOf(err, 0), err)
		return ""
	}
	s.open[callee.definition] = true
	defer delete(s.open, callee.definition)
	block := inner.statement(body.Child("StatementList").Children[0])
	if inner.exit != "" && strings.HasPrefix(block, "BEGIN") {
		block = inner.labelled(block)
	} else {
		block = inner.labelled("BEGIN\n" + block + ";\nEND")
	}
	return fmt.Sprintf("BEGIN  -- CALL %s\n%s%s;\n%sEND", value.QuoteName(callee.definition.Name), before.String(), block, after.String())
}

// execute seals dynamic SQL that is a literal.
func (s *scriptSealer) execute(node *syntax.Node) string {
	literal, pos := node.Children[0], s.file.Origin(node.Start)
	text, ok := stringValue(s.file, literal)
	if !ok {
		s.Refuse(pos, "EXECUTE IMMEDIATE runs SQL that is computed, so the tables that it touches are not known")
		return ""
	}
	file := s.Parser.Parse(&suite.SQL{Text: text, Pos: s.file.Origin(literal.Start)})
	if file.Err == nil && len(file.Statements()) != 1 {
		file.Err = errors.New("EXECUTE IMMEDIATE takes exactly one statement")
	}
	if file.Err != nil {
		s.fail(file.PosOf(file.Err, 0), file.Err)
		return ""
	}
	inner := &scriptSealer{World: s.World, run: s.run, file: file, around: surroundings{parameters: s.using(node.Child("ExecuteUsingClause"))}}

	into, statement := node.Child("ExecuteIntoClause"), file.Statements()[0]
	var sql, clause string
	if into == nil && s.observing && statement.Kind == "QueryStatement" {
		query, judge := inner.observe(statement)
		sql, clause = query.Recursive+"SELECT "+judge, " INTO "+s.observer.Variable
	} else {
		observing := s.observing
		s.observing = false
		sql = inner.sqlStatement(statement)
		s.observing = observing
	}
	if into != nil {
		for _, name := range into.Child("IdentifierList").Children {
			s.variable(name)
		}
	}
	if sql == "" {
		return ""
	}
	s.patch.Replace(literal.Span, value.QuoteBlock(sql)+clause)
	return s.patch.Text(node.Span)
}

func (s *scriptSealer) using(clause *syntax.Node) (result parameters) {
	for argument := range clause.ChildrenOf("ExecuteUsingArgument") {
		t := s.expression(argument.Children[0], nil)
		if t == nil {
			t = value.Int64Type
		}
		if alias := argument.Child("Alias"); alias != nil {
			result.named = append(result.named, value.Field{Name: alias.Child("Identifier").Detail, Type: t})
		} else {
			result.positional = append(result.positional, t)
		}
	}
	return result
}

func stringValue(file *source.File, node *syntax.Node) (string, bool) {
	if node.Kind != "StringLiteral" {
		return "", false
	}
	expression, _ := dialect.AnalyzeExpression(node.In(file.Text), dialect.Scope{}, nil)
	literal, ok := expression.(*ir.Literal)
	if !ok {
		return "", false
	}
	return literal.Value.Str(), true
}
