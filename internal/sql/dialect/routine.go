package dialect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/dialect/workaround"
	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/sqlerr"
	"github.com/bqproof/bqproof/internal/sql/syntax"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// maxCallDepth bounds a chain of functions that call functions, each of which is analyzed within the last.
const maxCallDepth = 100

// declaredRoutine is a user's function as the analyzer knows it, and the bodies that were resolved for it.
type declaredRoutine struct {
	routine       *catalog.Routine
	function      *gs.Function
	asking        *gs.Function // see scalarFunction
	tableFunction *gs.TableValuedFunction
	instances     map[string]*instance // by argument types and zone
}

// instance is a body for one list of argument types. It serves for as long as its lookups hold.
type instance struct {
	function *ir.Function
	lookups  Lookups
	// references is the length of the longest chain of calls that starts in the body.
	references int
	// unfiltered are its reads of tables that require a partition filter, and have none there.
	unfiltered []*requirement
}

func (w *workspace) routineEntry(routine *catalog.Routine) *declaredRoutine {
	return remember(w, w.routines, routine, func() *declaredRoutine {
		w.weight += 10 + len(routine.Body)/100
		return &declaredRoutine{routine: routine, instances: map[string]*instance{}}
	})
}

func (w *workspace) declareRoutine(routine *catalog.Routine) *declaredRoutine {
	declared := w.routineEntry(routine)
	if declared.function != nil || declared.tableFunction != nil {
		return declared
	}
	if routine.Kind == catalog.TableFunction {
		parameters := parameterList(routine, declaredTypes(routine))
		declared.tableFunction = w.newTableFunction(routine.Name, parameters, routine.Result, routine.Body+"\n")
		w.routineAt[workaround.Address(declared.tableFunction)] = declared
		return declared
	}
	declared.function = w.newRoutineFunction(routine, routine.Body)
	w.routineAt[workaround.Address(declared.function)] = declared
	return declared
}

// newRoutineFunction declares a scalar or aggregate function. The body counts only if the type of its result is not known.
func (w *workspace) newRoutineFunction(routine *catalog.Routine, body string) *gs.Function {
	path, parameters := []string{routine.Name}, parameterList(routine, declaredTypes(routine))
	spec := functionSpec{path: path, mode: gs.FunctionEnums_ModeScalar, user: true, nullHandling: routine.JavaScript}
	create := "CREATE FUNCTION f" + parameters
	if routine.Kind == catalog.AggregateFunction {
		spec.mode, create = gs.FunctionEnums_ModeAggregate, "CREATE AGGREGATE FUNCTION f"+parameters
	}
	switch {
	case routine.Result != nil:
		create += " RETURNS " + routine.Result.String() + foreignBody
	case routine.JavaScript:
		refuse(0, "Non-SQL functions must specify a return type")
	default:
		spec.body = body + "\n"
		spec.parameters = each(routine.Parameters, func(p catalog.Parameter) string { return p.Name })
		create += " AS (NULL)"
	}
	spec.signatures = []*gs.FunctionSignature{w.signature(create).signature}
	if routine.Result == nil {
		arbitrary := must(gs.NewFunctionArgumentType4(gs.SignatureArgumentKindArgTypeArbitrary, -1))
		spec.signatures[0] = must(gs.NewFunctionSignature3(arbitrary, must(spec.signatures[0].Arguments()), 0))
	}
	return w.newFunction(spec)
}

func declaredTypes(routine *catalog.Routine) []*value.Type {
	return each(routine.Parameters, func(p catalog.Parameter) *value.Type { return p.Type })
}

// parameterList spells a routine's parameters with the given types, of which a nil one is ANY.
func parameterList(routine *catalog.Routine, types []*value.Type) string {
	parameters := make([]string, len(types))
	for i, parameter := range routine.Parameters {
		parameter.Type = types[i]
		parameters[i] = parameter.Declaration()
	}
	return "(" + strings.Join(parameters, ", ") + ")"
}

func tableType(row *value.Type) string { return catalog.Parameter{Type: row, Table: true}.DataType() }

func (a *analysis) instanceKey(types []*value.Type) string {
	return strings.Join(each(types, (*value.Type).String), ";") + a.zone().String()
}

// instantiate returns a routine's body for the types of a call's arguments.
func (a *analysis) instantiate(declared *declaredRoutine, arguments []*value.Type) *instance {
	for i, parameter := range declared.routine.Parameters {
		if parameter.Type != nil {
			arguments[i] = parameter.Type
		}
	}
	key := a.instanceKey(arguments)
	found := declared.instances[key]
	if found == nil || !a.checked[found] && !found.lookups.HoldIn(a.scope.Catalog) {
		found = a.resolveBody(declared.routine, arguments)
		declared.instances[key] = found
		a.weight += 10 + len(declared.routine.Body)/100
	}
	a.checked[found] = true
	a.lookups.addAll(found.lookups)
	a.tiedToTables = a.tiedToTables || len(found.lookups.tables) > 0
	return found
}

// resolveBody analyzes a routine as if it were created with these types.
func (a *analysis) resolveBody(routine *catalog.Routine, arguments []*value.Type) *instance {
	if routine.JavaScript {
		return &instance{function: &ir.Function{Routine: routine, Arguments: arguments, Result: routine.Result}}
	}
	if slices.Contains(a.calling, routine) {
		refuse(0, "Recursive functions are not supported: %s", routine.Name)
	}
	if len(a.calling) >= maxCallDepth {
		fail(0, sqlerr.Limitf("a chain of more than %d functions", maxCallDepth))
	}
	a.calling = append(a.calling, routine)
	defer func() { a.calling = a.calling[:len(a.calling)-1] }()

	body := &analysis{request: a.request, text: routine.Body, scope: Scope{Catalog: a.scope.Catalog, Zone: a.scope.Zone}}
	body.prefix, body.suffix = createHead(routine, arguments), "\n)"
	found, err := attempt(func() *instance {
		body.survey()
		return resolve(body, gs.AnalyzeStatement, func(c *converter, node gs.ResolvedNode) *instance {
			return c.functionBody(routine, arguments, node)
		})
	})
	if err != nil {
		fail(0, fmt.Errorf("Invalid function %s: %w", routine.Name, errors.Unwrap(err)))
	}
	return found
}

// createHead spells a CREATE statement up to the bracket that opens its body.
func createHead(routine *catalog.Routine, arguments []*value.Type) string {
	kind := map[catalog.RoutineKind]string{catalog.AggregateFunction: "AGGREGATE ", catalog.TableFunction: "TABLE "}[routine.Kind]
	returns := ""
	if routine.Result != nil && routine.Kind == catalog.TableFunction {
		returns = " RETURNS " + tableType(routine.Result)
	} else if routine.Result != nil {
		returns = " RETURNS " + routine.Result.String()
	}
	return "CREATE " + kind + "FUNCTION f" + parameterList(routine, arguments) + returns + " AS ("
}

// functionBody converts the body in a CREATE statement that has no ANY TYPE parameter.
func (c *converter) functionBody(routine *catalog.Routine, arguments []*value.Type, node gs.ResolvedNode) *instance {
	c.routine, c.arguments, c.stored = routine, arguments, true
	function := &ir.Function{Routine: routine, Arguments: arguments}
	switch node := node.(type) {
	case *gs.ResolvedCreateFunctionStmt:
		function.Aggregates = each(must(node.AggregateExpressionList()), func(computed *gs.ResolvedComputedColumn) ir.AggregateCall {
			return c.aggregate(computed)
		})
		function.Body = c.expr(must(node.FunctionExpression()))
		function.Result = c.typeOf(must(node.ReturnType()))
	case *gs.ResolvedCreateTableFunctionStmt:
		query := c.result(must(node.Query()), must(node.OutputColumnList()), must(node.IsValueTable()))
		function.Query, function.Result = &query, value.StructOf(query.Fields()...)
	}
	return &instance{function, c.lookups, c.references, c.filters.unmet()}
}

func (c *converter) createRoutine(node createNode) ir.Statement {
	statement := &ir.CreateRoutine{Mode: createMode(node), Temporary: isTemporary(node)}
	routine := &catalog.Routine{Name: strings.Join(must(node.NamePath()), "."), Mark: c.routineMark()}
	statement.Routine = routine
	typed := false
	switch node := node.(type) {
	case *gs.ResolvedCreateProcedureStmt:
		routine.Kind, routine.Body = catalog.Procedure, c.restoreNames(must(node.ProcedureBody()))
		routine.Parameters = c.parameters(node)
		strict, isSet := c.option(must(node.OptionList()), catalog.StrictOption)
		routine.Lax = isSet && (strict.Value.Kind() != value.Bool || !strict.Value.Bool())
		if statement.Temporary {
			c.refuse(node, "CREATE TEMP PROCEDURE is not supported")
		}
		if language := must(node.Language()); language != "" {
			c.unsupported(node, "procedures in "+language)
			return statement
		}
	case *gs.ResolvedCreateTableFunctionStmt:
		routine.Kind, routine.Body, routine.Parameters = catalog.TableFunction, c.restoreNames(must(node.Code())), c.parameters(node)
		if must(node.HasExplicitReturnSchema()) {
			result := must(must(must(node.Signature()).ResultType()).Options())
			routine.Result = c.rowOf(must(result.RelationInputSchema()))
		}
		if routine.Body == "" {
			refuse(0, "A table function must have a query")
		}
		typed = must(node.Query()) != nil
	case *gs.ResolvedCreateFunctionStmt:
		c.describeFunction(routine, node)
		typed = must(node.FunctionExpression()) != nil
	}
	c.checkOptions(catalog.RoutineOptions(routine, statement.Temporary), must(node.OptionList()))
	routine.Description = c.describedAs(must(node.OptionList()), "")
	if governance, isSet := c.option(must(node.OptionList()), catalog.GovernanceOption); isSet {
		routine.Governance = governance.Value.Str()
	}
	routine.DeclaresResult = routine.Result != nil
	checkRoutineName(routine, statement.Temporary)
	if typed {
		c.defined = c.functionBody(routine, declaredTypes(routine), node)
		routine.Result = c.defined.function.Result
	}
	c.check(node, routine.Check(statement.Temporary))
	c.checkSecurity(node)
	if !statement.Temporary {
		c.checkPersistentBody(node)
	}
	return statement
}

func (c *converter) checkPersistentBody(node gs.ResolvedNode) {
	c.check(node, catalog.CheckReferences(c.references))
	for _, table := range c.scanned {
		if name := catalog.SplitName(table.Name); name.IsTemporary() {
			c.refuse(node, "A persistent function cannot read the temporary table %s", name.Object)
		}
	}
}

func checkRoutineName(routine *catalog.Routine, temporary bool) {
	switch {
	case !temporary:
	case strings.Contains(routine.Name, "."):
		refuse(0, "Temporary function name cannot contain a dot: %s", routine.Name)
	case routine.Kind != catalog.TableFunction && isDocumented(strings.ToLower(routine.Name)):
		refuse(0, "User-defined function name '%s' conflicts with a reserved built-in function name", routine.Name)
	}
}

var determinisms = map[gs.ResolvedCreateStatementEnums_DeterminismLevel]catalog.Determinism{
	gs.ResolvedCreateStatementEnums_DeterminismLevelDeterminismUnspecified:      "",
	gs.ResolvedCreateStatementEnums_DeterminismLevelDeterminismDeterministic:    catalog.Deterministic,
	gs.ResolvedCreateStatementEnums_DeterminismLevelDeterminismNotDeterministic: catalog.NotDeterministic,
}

func (c *converter) describeFunction(routine *catalog.Routine, node *gs.ResolvedCreateFunctionStmt) {
	routine.Body, routine.Parameters = c.restoreNames(must(node.Code())), c.parameters(node)
	if must(node.IsAggregate()) {
		routine.Kind = catalog.AggregateFunction
	}
	if must(node.HasExplicitReturnType()) {
		routine.Result = c.typeOf(must(node.ReturnType()))
	}
	determinism, known := determinisms[must(node.DeterminismLevel())]
	if !known {
		c.refuse(node, "IMMUTABLE, STABLE and VOLATILE are not supported")
	}
	routine.Determinism = determinism
	switch language := strings.ToLower(must(node.Language())); language {
	case "sql":
	case "js":
		routine.JavaScript = true
		if routine.Body == "" && parse(c.text).Statements()[0].Child(syntax.StringLiteral) == nil {
			c.refuse(node, "A JavaScript function must have a body")
		}
		if slices.Contains(declaredTypes(routine), nil) {
			refuse(0, "JavaScript functions do not support templated arguments")
		}
		// The option may be repeated.
		for option := range slices.Chunk(must(node.OptionList()), 1) {
			if library, ok := c.option(option, catalog.LibraryOption); ok && library.Value.Kind() == value.String {
				routine.Libraries = append(routine.Libraries, library.Value.Str())
			} else if ok {
				routine.Libraries = append(routine.Libraries, each(library.Value.Items(), value.Value.Str)...)
			}
		}
	case "python", "remote":
		fail(0, sqlerr.Unsupportedf("%s functions", language))
	default:
		refuse(0, "Unsupported function language: %s", language)
	}
}

type signatureNode interface {
	ArgumentNameList() ([]string, error)
	Signature() (*gs.FunctionSignature, error)
}

func (c *converter) parameters(node signatureNode) []catalog.Parameter {
	names := must(node.ArgumentNameList())
	parameters := make([]catalog.Parameter, len(names))
	for i, argument := range must(must(node.Signature()).Arguments()) {
		options := must(argument.Options())
		parameter := catalog.Parameter{Name: names[i], Table: must(argument.IsRelation()), NotAggregate: must(options.IsNotAggregate())}
		if t := must(argument.Type()); t != nil {
			parameter.Type = c.typeOf(t)
		} else if must(options.HasRelationInputSchema()) {
			parameter.Type = c.rowOf(must(options.RelationInputSchema()))
		}
		parameter.Mode = argumentMode(options)
		parameters[i] = parameter
	}
	return parameters
}
