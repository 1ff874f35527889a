package dialect

import (
	"slices"
	"strings"

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/ir"
	"github.com/bqproof/bqproof/internal/value"
)

// tableFunctionArgument is what is known of an argument while a call is analyzed.
type tableFunctionArgument struct {
	Type    *value.Type // for a table, the STRUCT of a row
	Literal value.Value // NULL unless the argument is a literal
}

// rowTyper gives the STRUCT of a table function's rows.
type rowTyper func(*analysis, []tableFunctionArgument) *value.Type

// tableResolver is the analyzer's view of a rowTyper.
type tableResolver struct {
	name    string
	rowType rowTyper
}

func newTableFunction(name string, signature *gs.FunctionSignature, rowType rowTyper) *gs.TableValuedFunction {
	return must(gs.NewTableValuedFunctionFromImpl2(tableResolver{name, rowType}, []string{name}, signature,
		&gs.TableValuedFunctionOptions{}))
}

func (r tableResolver) DebugString() (string, error) { return r.name, nil }

func (r tableResolver) GetSupportedSignaturesUserFacingText(*gs.LanguageOptions, bool) (string, error) {
	return "", nil
}

func (r tableResolver) Resolve(_ *gs.AnalyzerOptions, arguments []*gs.TVFInputArgumentType, _ *gs.FunctionSignature,
	_ gs.CatalogNode, _ *gs.TypeFactory,
) (*gs.TVFSignature, error) {
	return answer([]string{r.name}, inTableCall, func(a *analysis, _ string) *gs.TVFSignature {
		row := r.rowType(a, each(arguments, newConverter(a, nil).tableFunctionArgument))
		schema := must(gs.NewTVFRelation(each(row.Fields, func(field value.Field) *gs.TVFSchemaColumn {
			return &gs.TVFSchemaColumn{Name: field.Name, Type_: a.analyzerType(field.Type)}
		})))
		return must(gs.NewTVFSignature(arguments, schema, &gs.TVFSignatureOptions{}))
	})
}

func (c *converter) tableFunctionArgument(argument *gs.TVFInputArgumentType) tableFunctionArgument {
	if must(argument.IsRelation()) {
		return tableFunctionArgument{Type: c.rowOf(must(argument.Relation()))}
	}
	scalar := must(argument.GetScalarArgType())
	known := tableFunctionArgument{Type: c.typeOf(must(scalar.Type()))}
	if must(scalar.IsLiteral()) {
		known.Literal = c.valueOf(must(scalar.LiteralValue()), known.Type)
	}
	return known
}

func (c *converter) rowOf(relation *gs.TVFRelation) *value.Type {
	var fields []value.Field
	for _, column := range must(relation.Columns()) {
		if !column.IsPseudoColumn {
			fields = append(fields, value.Field{Name: column.Name, Type: c.typeOf(column.Type_)})
		}
	}
	if must(relation.IsValueTable()) && fields[0].Type.Kind == value.Struct {
		return fields[0].Type
	}
	return value.StructOf(fields...)
}

func (c *converter) tableFunctionScan(node *gs.ResolvedTVFScan, relation ir.Relation) ir.Scan {
	scan := &ir.TableFunctionScan{Relation: relation, Indexes: each(must(node.ColumnIndexList()), toInt)}
	var types []*value.Type
	for i, argument := range must(node.ArgumentList()) {
		if input := must(argument.Scan()); input != nil {
			row := c.rowOf(must(must(must(node.Signature()).Argument(int32(i))).Relation()))
			query := ir.Query{Scan: c.scan(input), Columns: c.columnList(must(argument.ArgumentColumnList()))}
			if len(query.Columns) == 1 && query.Columns[0].Type.Equal(row) {
				query = c.spread(query)
			}
			for i, field := range row.Fields {
				query.Columns[i].Name = field.Name
			}
			scan.Args, types = append(scan.Args, ir.TableArgument{Table: &query}), append(types, row)
			continue
		}
		scalar := c.expr(must(argument.Expr()))
		scan.Args, types = append(scan.Args, ir.TableArgument{Scalar: scalar}), append(types, scalar.ResultType())
	}
	function := must(node.Tvf())
	if declared := c.routineAt[address(function)]; declared != nil {
		scan.Function = c.callee(node, declared, types)
		c.description.TableCalls = append(c.description.TableCalls, TableCall{c.span(node).Start, types})
	} else {
		scan.Name = strings.ToLower(must(function.Name()))
	}
	return scan
}

func (l *library) findTableFunction(name string) *gs.TableValuedFunction {
	return remember(l.workspace, l.tableFunctions, name, func() *gs.TableValuedFunction {
		switch name {
		case "gap_fill":
			return newTableFunction("GAP_FILL", l.tableSignature("(input ANY TABLE, ts_column STRING, bucket_width INTERVAL, "+
				"partitioning_columns ARRAY<STRING> DEFAULT NULL, value_columns ARRAY<STRUCT<STRING, STRING>> DEFAULT NULL, "+
				"origin ANY TYPE DEFAULT NULL, ignore_null_values BOOL DEFAULT TRUE)"), gapFillRow)
		case "range_sessionize":
			return newTableFunction("RANGE_SESSIONIZE", l.tableSignature("(input ANY TABLE, range_column STRING, "+
				"partitioning_columns ARRAY<STRING>, sessionize_option STRING DEFAULT 'MEETS')"), sessionizeRow)
		}
		return nil
	})
}

// inputColumn returns the column of a table argument that a literal names.
func inputColumn(row *value.Type, name value.Value) value.Field {
	if name.IsNull() {
		refuse(0, "A column name must be a non-NULL STRING literal")
	}
	index := row.FieldIndex(name.Str())
	if index < 0 {
		refuse(0, "Column %s not found in the input table", name.Str())
	}
	return row.Fields[index]
}

// gapFillRow is the time column, the partitioning columns, then the value columns, which by default are all the others.
func gapFillRow(_ *analysis, arguments []tableFunctionArgument) *value.Type {
	input := arguments[0].Type
	var fields []value.Field
	add := func(name value.Value) value.Field {
		field := inputColumn(input, name)
		if slices.Contains(fields, field) {
			refuse(0, "Column %s is used more than once in GAP_FILL", field.Name)
		}
		fields = append(fields, field)
		return field
	}
	if kind := add(arguments[1].Literal).Type.Kind; kind != value.Date && kind != value.Datetime && kind != value.Timestamp {
		refuse(0, "The time series column of GAP_FILL must be a DATE, DATETIME or TIMESTAMP, not %s", kind)
	}
	for _, name := range arguments[3].Literal.Items() {
		add(name)
	}
	for _, pair := range arguments[4].Literal.Items() {
		if pair.IsNull() || pair.Items()[1].IsNull() {
			refuse(0, "The value_columns of GAP_FILL must not be NULL")
		}
		field, method := add(pair.Items()[0]), strings.ToLower(pair.Items()[1].Str())
		if method != "null" && method != "locf" && method != "linear" {
			refuse(0, "Invalid gap-filling method: %s", method)
		}
		if method == "linear" && (field.Type.Kind < value.Int64 || field.Type.Kind > value.BigNumeric) {
			refuse(0, "The linear gap-filling method needs a numeric column, but %s is %s", field.Name, field.Type)
		}
	}
	if arguments[4].Literal.IsNull() {
		for _, field := range input.Fields {
			if !slices.Contains(fields, field) {
				fields = append(fields, field)
			}
		}
	}
	return value.StructOf(fields...)
}

func sessionizeRow(_ *analysis, arguments []tableFunctionArgument) *value.Type {
	input := arguments[0].Type
	if mode := arguments[3].Literal; !mode.IsNull() && mode.Str() != "MEETS" && mode.Str() != "OVERLAPS" {
		refuse(0, "Could not cast literal %q to type RANGE_SESSIONIZE_MODE", mode.Str())
	}
	column := inputColumn(input, arguments[1].Literal)
	if column.Type.Kind != value.Range {
		refuse(0, "Column %s of RANGE_SESSIONIZE must be a RANGE, not %s", column.Name, column.Type)
	}
	for _, name := range arguments[2].Literal.Items() {
		inputColumn(input, name)
	}
	return value.StructOf(append(slices.Clone(input.Fields), value.Field{Name: "session_range", Type: column.Type})...)
}
