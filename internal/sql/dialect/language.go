package dialect

import (
	"strings"

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/sql/dialect/workaround"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// features are the parts of GoogleSQL that BigQuery turns on.
var features = [...]gs.LanguageFeature{
	gs.LanguageFeatureFeatureAnalyticFunctions,
	gs.LanguageFeatureFeatureTablesample,
	gs.LanguageFeatureFeatureDmlUpdateWithJoin,
	gs.LanguageFeatureFeatureTableValuedFunctions,
	gs.LanguageFeatureFeatureCreateAggregateFunction,
	gs.LanguageFeatureFeatureCreateTableFunction,
	gs.LanguageFeatureFeatureGroupByRollup,
	gs.LanguageFeatureFeatureTemplateFunctions,
	gs.LanguageFeatureFeatureCreateTablePartitionBy,
	gs.LanguageFeatureFeatureCreateTableClusterBy,
	gs.LanguageFeatureFeatureNumericType,
	gs.LanguageFeatureFeatureCreateTableNotNull,
	gs.LanguageFeatureFeatureCreateTableFieldAnnotations,
	gs.LanguageFeatureFeatureCreateTableAsSelectColumnList,
	gs.LanguageFeatureFeatureEnableEditDistanceBytes,
	gs.LanguageFeatureFeatureEncryption,
	gs.LanguageFeatureFeatureGeography,
	gs.LanguageFeatureFeatureForeignKeys,
	gs.LanguageFeatureFeatureParametersInGranteeList,
	gs.LanguageFeatureFeatureNamedArguments,
	gs.LanguageFeatureFeatureCreateMaterializedViewPartitionBy,
	gs.LanguageFeatureFeatureCreateMaterializedViewClusterBy,
	gs.LanguageFeatureFeatureCreateExternalTableWithTableElementList,
	gs.LanguageFeatureFeatureUnenforcedPrimaryKeys,
	gs.LanguageFeatureFeatureBignumericType,
	gs.LanguageFeatureFeatureJsonType,
	gs.LanguageFeatureFeatureCreateExternalTableWithPartitionColumns,
	gs.LanguageFeatureFeatureIntervalType,
	gs.LanguageFeatureFeatureJsonStrictNumberParsing,
	gs.LanguageFeatureFeatureEnableConstantExpressionInJsonPath,
	gs.LanguageFeatureFeatureParameterizedTypes,
	gs.LanguageFeatureFeatureCreateTableLike,
	gs.LanguageFeatureFeatureJsonArrayFunctions,
	gs.LanguageFeatureFeatureCreateViewWithColumnList,
	gs.LanguageFeatureFeatureCreateTableClone,
	gs.LanguageFeatureFeatureAlterColumnSetDataType,
	gs.LanguageFeatureFeatureCreateSnapshotTable,
	gs.LanguageFeatureFeatureCreateExternalTableWithConnection,
	gs.LanguageFeatureFeatureCreateTableCopy,
	gs.LanguageFeatureFeatureAlterTableRenameColumn,
	gs.LanguageFeatureFeatureJsonValueExtractionFunctions,
	gs.LanguageFeatureFeatureAllowMissingPathExpressionInAlterDdl,
	gs.LanguageFeatureFeatureTimeBucketFunctions,
	gs.LanguageFeatureFeatureInverseTrigFunctions,
	gs.LanguageFeatureFeatureRangeType,
	gs.LanguageFeatureFeatureNonSqlProcedure,
	gs.LanguageFeatureFeatureRoundWithRoundingMode,
	gs.LanguageFeatureFeatureCbrtFunctions,
	gs.LanguageFeatureFeatureJsonLaxValueExtractionFunctions,
	gs.LanguageFeatureFeatureCreateViewsWithColumnOptions,
	gs.LanguageFeatureFeatureAlterViewsAlterColumnSetOptions,
	gs.LanguageFeatureFeatureCreateTableWithConnection,
	gs.LanguageFeatureFeatureJsonConstructorFunctions,
	gs.LanguageFeatureFeatureCreateMaterializedViewAsReplicaOf,
	gs.LanguageFeatureFeatureJsonMutatorFunctions,
	gs.LanguageFeatureFeaturePipes,
	gs.LanguageFeatureFeatureEnforceMicrosModeInIntervalType,
	gs.LanguageFeatureFeatureExternalSchemaDdl,
	gs.LanguageFeatureFeatureTemplatedSqlFunctionResolveWithTypedArgs,
	gs.LanguageFeatureFeatureJsonQueryLax,
	gs.LanguageFeatureFeatureJsonKeysFunction,
	gs.LanguageFeatureFeaturePipeWith,
	gs.LanguageFeatureFeatureJsonFlattenFunction,
	gs.LanguageFeatureFeatureWithOnSubquery,
	gs.LanguageFeatureFeatureSelectStarExceptReplace,
	gs.LanguageFeatureFeatureOrderByInAggregate,
	gs.LanguageFeatureFeatureLimitInAggregate,
	gs.LanguageFeatureFeatureHavingInAggregate,
	gs.LanguageFeatureFeatureNullHandlingModifierInAnalytic,
	gs.LanguageFeatureFeatureNullHandlingModifierInAggregate,
	gs.LanguageFeatureFeatureForSystemTimeAsOf,
	gs.LanguageFeatureFeatureCivilTime,
	gs.LanguageFeatureFeatureSafeFunctionCall,
	gs.LanguageFeatureFeatureGroupByStruct,
	gs.LanguageFeatureFeatureGroupByArray,
	gs.LanguageFeatureFeatureWeekWithWeekday,
	gs.LanguageFeatureFeatureOmitInsertColumnList,
	gs.LanguageFeatureFeatureNullsFirstLastInOrderBy,
	gs.LanguageFeatureFeatureAllowDashesInTableName,
	gs.LanguageFeatureFeatureConcatMixedTypes,
	gs.LanguageFeatureFeatureWithRecursive,
	gs.LanguageFeatureFeatureDecimalAlias,
	gs.LanguageFeatureFeatureAllowConsecutiveOn,
	gs.LanguageFeatureFeatureAllowRegexpExtractOptionals,
	gs.LanguageFeatureFeatureDateTimeConstructors,
	gs.LanguageFeatureFeatureDateArithmetics,
	gs.LanguageFeatureFeatureAdditionalStringFunctions,
	gs.LanguageFeatureFeatureExtendedDateTimeSignatures,
	gs.LanguageFeatureFeatureExtendedGeographyParsers,
	gs.LanguageFeatureFeaturePivot,
	gs.LanguageFeatureFeatureSimplifyPivotRewrite,
	gs.LanguageFeatureFeatureAnnotationFramework,
	gs.LanguageFeatureFeatureCollationSupport,
	gs.LanguageFeatureFeatureUseOperationCollationForNullif,
	gs.LanguageFeatureFeatureIsDistinct,
	gs.LanguageFeatureFeatureFormatInCast,
	gs.LanguageFeatureFeatureUnpivot,
	gs.LanguageFeatureFeatureQualify,
	gs.LanguageFeatureFeatureRepeat,
	gs.LanguageFeatureFeatureColumnDefaultValue,
	gs.LanguageFeatureFeatureForIn,
	gs.LanguageFeatureFeatureKllWeights,
	gs.LanguageFeatureFeatureLikeAnySomeAll,
	gs.LanguageFeatureFeatureCaseStmt,
	gs.LanguageFeatureFeatureTypeofFunction,
	gs.LanguageFeatureFeatureScriptLabel,
	gs.LanguageFeatureFeatureRemoteFunction,
	gs.LanguageFeatureFeatureWithExpression,
	gs.LanguageFeatureFeatureBareArrayAccess,
	gs.LanguageFeatureFeatureRemoteModel,
	gs.LanguageFeatureFeatureStructPositionalAccessor,
	gs.LanguageFeatureFeatureLoadDataPartitions,
	gs.LanguageFeatureFeatureLoadDataTempTable,
	gs.LanguageFeatureFeatureCreateModelWithAliasedQueryList,
	gs.LanguageFeatureFeatureCorresponding,
	gs.LanguageFeatureFeatureGroupingBuiltin,
	gs.LanguageFeatureFeatureGroupingSets,
	gs.LanguageFeatureFeatureCorrespondingFull,
	gs.LanguageFeatureFeatureLikeAnySomeAllArray,
	gs.LanguageFeatureFeatureCreateFunctionLanguageWithConnection,
	gs.LanguageFeatureFeatureGroupByAll,
	gs.LanguageFeatureFeatureLimitOffsetExpressions,
	gs.LanguageFeatureFeatureDisableFloat32,
	gs.LanguageFeatureFeatureLiteralConcatenation,
	gs.LanguageFeatureFeatureOptInNewBehaviorNotLikeAnySomeAll,
	gs.LanguageFeatureFeatureMultilevelAggregation,
	gs.LanguageFeatureFeatureKllFloat64PrimaryWithDoubleAlias,
	gs.LanguageFeatureFeatureMatchRecognize,
	gs.LanguageFeatureFeatureByName,
	gs.LanguageFeatureFeatureAliasesForStringAndDateFunctions,
	gs.LanguageFeatureFeaturePipeNamedWindows,
	gs.LanguageFeatureFeatureChainedFunctionCalls,
}

func newLanguage() *gs.LanguageOptions {
	language := must(gs.NewLanguageOptions())
	for _, feature := range features {
		check(language.EnableLanguageFeature(feature))
	}
	check(language.SetProductMode(gs.ProductModeProductExternal))
	check(language.SetSupportsAllStatementKinds())
	check(language.EnableReservableKeyword("QUALIFY", true))
	check(language.EnableReservableKeyword("MATCH_RECOGNIZE", true))
	entities := []string{"CAPACITY", "RESERVATION", "ASSIGNMENT", "BI_CAPACITY", "ORGANIZATION", "PROJECT", "DATA_POLICY"}
	check(language.SetSupportedGenericEntityTypes(entities))
	check(language.SetSupportedGenericSubEntityTypes([]string{"REPLICA"}))
	return language
}

// newOptions returns options that rewrite nothing but PIVOT and UNPIVOT, and read literals in UTC.
func newOptions(language *gs.LanguageOptions) *gs.AnalyzerOptions {
	options := must(gs.NewAnalyzerOptions(language))
	check(options.SetErrorMessageMode(gs.ErrorMessageModeErrorMessageOneLine))
	check(options.SetParseLocationRecordType(gs.ParseLocationRecordTypeParseLocationRecordFullNodeScope))
	check(options.SetDefaultTimeZone(nil))
	check(options.SetPruneUnusedColumns(true))
	check(options.SetReplaceTableNotFoundErrorWithTvfErrorIfApplicable(false))
	for _, rewrite := range [...]gs.ResolvedASTRewrite{
		gs.ResolvedASTRewriteRewriteBuiltinFunctionInliner,
		gs.ResolvedASTRewriteRewriteGroupingSet,
		gs.ResolvedASTRewriteRewriteInlineSqlFunctions,
		gs.ResolvedASTRewriteRewriteInlineSqlUdas,
		gs.ResolvedASTRewriteRewriteInsertDmlValues,
		gs.ResolvedASTRewriteRewriteLikeAnyAll,
		gs.ResolvedASTRewriteRewriteMatchRecognizeFunction,
		gs.ResolvedASTRewriteRewriteOrderByAndLimitInAggregate,
		gs.ResolvedASTRewriteRewriteTypeofFunction,
		gs.ResolvedASTRewriteRewriteWithExpr,
	} {
		check(options.DisableRewrite(rewrite))
	}
	return options
}

// sharedOptions serve all SQL that is in UTC and has no parameters or system variables.
// They have arenas, or the analyzer would copy them each time to add some. Those only grow, so the options are renewed.
type sharedOptions struct {
	handle *gs.AnalyzerOptions
	bytes  int // of the SQL that they have served
}

const mostSharedBytes = 50_000

var plainOptions sharedOptions

func (s *sharedOptions) serve(sql string) *gs.AnalyzerOptions {
	if s.handle == nil {
		s.handle = newOptions(language())
		check(s.handle.CreateDefaultArenasIfNotSet())
	}
	s.bytes += len(sql)
	return s.handle
}

// trim drops the options if their arenas have grown large. No analysis may be under way.
func (s *sharedOptions) trim() {
	if s.bytes > mostSharedBytes {
		workaround.FreeAnalyzerOptions(s.handle)
		*s = sharedOptions{}
	}
}

// SystemVariable returns the type of an @@ variable, by its lower-case dotted name, or nil if there is none.
func SystemVariable(name string) *value.Type {
	switch name {
	case "current_job_id", "dataset_id", "dataset_project_id", "last_job_id", "location", "project_id", "query_label",
		"reservation", "script.job_id", "session_id", "time_zone",
		"error.message", "error.statement_text", "error.formatted_stack_trace":
		return value.StringType
	case "row_count", "script.bytes_billed", "script.bytes_processed", "script.num_child_jobs", "script.slot_ms":
		return value.Int64Type
	case "script.creation_time":
		return value.TimestampType
	case "error.stack_trace":
		return value.ArrayOf(value.StructOf(
			value.Field{Name: "line", Type: value.Int64Type}, value.Field{Name: "column", Type: value.Int64Type},
			value.Field{Name: "filename", Type: value.StringType}, value.Field{Name: "location", Type: value.StringType}))
	}
	return nil
}

// typeAlias returns the type behind a name that only BigQuery has, or nil.
func typeAlias(name string) *value.Type {
	switch strings.ToUpper(name) {
	case "INT", "INTEGER", "SMALLINT", "BIGINT", "TINYINT", "BYTEINT":
		return value.Int64Type
	}
	return nil
}
