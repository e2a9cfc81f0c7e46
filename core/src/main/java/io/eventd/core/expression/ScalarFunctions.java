package io.eventd.core.expression;

import static io.eventd.core.expression.FunctionDefinition.UNBOUNDED;
import static io.eventd.core.expression.ResultType.ARGUMENT;
import static io.eventd.core.expression.ResultType.BOOLEAN;
import static io.eventd.core.expression.ResultType.JSON;
import static io.eventd.core.expression.ResultType.NUMBER;
import static io.eventd.core.expression.ResultType.TEXT;
import static io.eventd.core.expression.ResultType.TIME;

import java.math.RoundingMode;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The registry of scalar functions. Each line has the name, the minimum and maximum argument count, and the result
 * type.
 */
public final class ScalarFunctions {
    private static final Map<String, FunctionDefinition> DEFINITIONS = new TreeMap<>();

    static {
        register("coalesce", 1, UNBOUNDED, ARGUMENT, LogicalFunctions::compileCoalesce);
        register("if", 3, 3, ARGUMENT, LogicalFunctions::compileSearchedCase);
        register("try", 1, 1, ARGUMENT, LogicalFunctions::compileTry);
        register("nullif", 2, 2, ARGUMENT, ComparisonFunctions::compileNullIf);
        register("greatest", 1, UNBOUNDED, ARGUMENT, call -> new ExtremumEvaluator(1, call));
        register("least", 1, UNBOUNDED, ARGUMENT, call -> new ExtremumEvaluator(-1, call));
        register("abs", 1, 1, NUMBER, ArithmeticFunctions.compileUnary(ArithmeticFunctions::abs));
        register("sign", 1, 1, NUMBER, ArithmeticFunctions.compileUnary(ArithmeticFunctions::sign));
        register("round", 1, 2, NUMBER, ArithmeticFunctions.compileRounding(RoundingMode.HALF_UP));
        register("floor", 1, 2, NUMBER, ArithmeticFunctions.compileRounding(RoundingMode.FLOOR));
        register("ceil", 1, 2, NUMBER, ArithmeticFunctions.compileRounding(RoundingMode.CEILING));
        register("trunc", 1, 2, NUMBER, ArithmeticFunctions.compileRounding(RoundingMode.DOWN));
        register("power", 2, 2, NUMBER, ArithmeticFunctions.compileBinary(ExponentialFunctions::power));
        register("sqrt", 1, 1, NUMBER, ArithmeticFunctions.compileUnary(ExponentialFunctions::sqrt));
        register("exp", 1, 1, NUMBER, ArithmeticFunctions.compileUnary(ExponentialFunctions::exp));
        register("ln", 1, 1, NUMBER, ArithmeticFunctions.compileUnary(ExponentialFunctions::ln));
        register("log10", 1, 1, NUMBER, ArithmeticFunctions.compileUnary(ExponentialFunctions::log10));
        register("lower", 1, 1, TEXT, call -> TextFunctions.compileCaseMapping(Character::toLowerCase, call));
        register("upper", 1, 1, TEXT, call -> TextFunctions.compileCaseMapping(Character::toUpperCase, call));
        register("length", 1, 1, NUMBER, TextFunctions::compileLength);
        register("trim", 1, 1, TEXT, TextFunctions::compileTrim);
        register("substring", 2, 3, TEXT, TextFunctions::compileSubstring);
        register("left", 2, 2, TEXT, call -> TextFunctions.compileAffix(true, call));
        register("right", 2, 2, TEXT, call -> TextFunctions.compileAffix(false, call));
        register("starts_with", 2, 2, BOOLEAN, call -> TextSearchFunctions.compileAffixTest(true, call));
        register("ends_with", 2, 2, BOOLEAN, call -> TextSearchFunctions.compileAffixTest(false, call));
        register("position", 2, 3, NUMBER, TextSearchFunctions::compilePosition);
        register("md5", 1, 1, TEXT, call -> HashFunctions.compile("MD5", call));
        register("sha256", 1, 1, TEXT, call -> HashFunctions.compile("SHA-256", call));
        register("concat", 1, UNBOUNDED, TEXT, call -> TextFunctions.compileConcat(true, call));
        register("replace", 3, 3, TEXT, TextFunctions::compileReplace);
        register("split_part", 3, 3, TEXT, TextFunctions::compileSplitPart);
        register("regexp_like", 2, 2, BOOLEAN, RegexFunctions::compileLike);
        register("regexp_extract", 2, 3, TEXT, RegexFunctions::compileExtract);
        register("regexp_replace", 3, 3, TEXT, RegexFunctions::compileReplace);
        register("parse_json", 1, 1, ARGUMENT, call -> new ParseJsonEvaluator(false, call));
        register("json_value", 2, 2, JSON, call -> JsonFunctions.compilePathQuery(true, call));
        register("json_query", 2, 2, JSON, call -> JsonFunctions.compilePathQuery(false, call));
        register("cardinality", 1, 1, NUMBER, JsonFunctions::compileCardinality);
        register("array_contains", 2, 2, BOOLEAN, JsonFunctions::compileArrayContains);
        register("split", 2, 2, JSON, SplitEvaluator::new);
        for (String name : List.of(
                "year", "quarter", "month", "week", "day", "dayofyear", "dayofweek", "hour", "minute", "second")) {
            register(name, 1, 2, NUMBER, DateFields::compileNamedField);
        }
        register("extract", 2, 3, NUMBER, DateFields::compileExtract);
        register("epoch_ms", 1, 2, NUMBER, TimeFunctions::compileEpochMillis);
        register("to_timestamp", 1, 3, TIME, TimeFunctions::compileToTimestamp);
        register("to_timestamp_ltz", 1, 2, TIME, TimeFunctions::compileFromEpoch);
        register("to_date", 1, 3, TIME, TimeFunctions::compileToDate);
        register("date_trunc", 2, 3, TIME, TimeFunctions::compileDateTrunc);
        register("date_format", 2, 3, TEXT, DateFormatFunction::compile);
        register("timestampadd", 3, 4, TIME, DateArithmetic::compileTimestampAdd);
        register("timestampdiff", 3, 4, NUMBER, DateArithmetic::compileTimestampDiff);
        register("predict", 2, UNBOUNDED, NUMBER, call -> PredictEvaluator.compile(call));
    }

    private ScalarFunctions() {}

    public static Set<String> names() {
        return Collections.unmodifiableSet(DEFINITIONS.keySet());
    }

    /** Returns empty if no scalar function has this name. */
    public static Optional<ResultType> findResultType(String name) {
        return findDefinition(name).map(FunctionDefinition::resultType);
    }

    static Optional<FunctionDefinition> findDefinition(String name) {
        return name.contains(PluginFunctions.PIN_SEPARATOR)
                ? Optional.of(PluginFunctionEvaluator.DEFINITION)
                : Optional.ofNullable(DEFINITIONS.get(name));
    }

    private static void register(
            String name,
            int minArgumentCount,
            int maxArgumentCount,
            ResultType resultType,
            Function<FunctionCallContext, ExpressionEvaluator> compiler) {
        DEFINITIONS.put(name, new FunctionDefinition(minArgumentCount, maxArgumentCount, resultType, compiler));
    }
}
