package io.eventd.core.aggregate;

import static io.eventd.core.aggregate.AggregateFunctions.Parameters.CONDITION;
import static io.eventd.core.aggregate.AggregateFunctions.Parameters.OPTIONAL_VALUE;
import static io.eventd.core.aggregate.AggregateFunctions.Parameters.TUPLE;
import static io.eventd.core.aggregate.AggregateFunctions.Parameters.VALUE;
import static io.eventd.core.aggregate.AggregateFunctions.Parameters.VALUE_AND_RANK;
import static io.eventd.core.aggregate.Dispersion.Measure.STANDARD_DEVIATION;
import static io.eventd.core.aggregate.Dispersion.Measure.VARIANCE;
import static io.eventd.core.aggregate.ExtremumKind.MAX;
import static io.eventd.core.aggregate.ExtremumKind.MIN;

import io.eventd.core.time.TimestampSyntax;
import io.eventd.core.value.Value;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/** The registry of aggregate functions. {@code count(distinct x)} is {@code count_distinct}, and {@code sum(distinct x)} is {@code sum_distinct}. */
public final class AggregateFunctions {
    /** The arguments of a function that are evaluated for each event. */
    public enum Parameters {
        VALUE(1, 1),
        OPTIONAL_VALUE(0, 1),
        VALUE_AND_RANK(2, 2),
        TUPLE(1, 16),

        /** The function receives a boolean or null. */
        CONDITION(1, 1);

        public final int minCount;
        public final int maxCount;

        Parameters(int minCount, int maxCount) {
            this.minCount = minCount;
            this.maxCount = maxCount;
        }
    }

    /**
     * A function takes its parameters, followed by its constants. The factory receives the constants and the syntax of
     * timestamps in the last parameter, which is the only one that any function orders. It throws
     * IllegalArgumentException with a user-facing message if the constants are invalid.
     */
    public record Signature(
            String name,
            Parameters parameters,
            int constantCount,
            BiFunction<List<Value>, TimestampSyntax, AggregateFunction> factory) {}

    private static final List<Signature> SIGNATURES = List.of(
            new Signature("count", OPTIONAL_VALUE, 0, (constants, syntax) -> new Count()),
            new Signature("count_if", CONDITION, 0, (constants, syntax) -> new Count.CountIf()),
            new Signature("count_distinct", TUPLE, 0, (constants, syntax) -> new CountDistinct()),
            new Signature("approx_count_distinct", VALUE, 0, (constants, syntax) -> new ApproxCountDistinct()),
            new Signature("sum", VALUE, 0, (constants, syntax) -> new Sum()),
            new Signature("sum_distinct", VALUE, 0, (constants, syntax) -> new SumDistinct()),
            new Signature("avg", VALUE, 0, (constants, syntax) -> new Average()),
            new Signature("stddev", VALUE, 0, (constants, syntax) -> Dispersion.ofSample("stddev", STANDARD_DEVIATION)),
            new Signature(
                    "stddev_pop",
                    VALUE,
                    0,
                    (constants, syntax) -> Dispersion.ofPopulation("stddev_pop", STANDARD_DEVIATION)),
            new Signature("variance", VALUE, 0, (constants, syntax) -> Dispersion.ofSample("variance", VARIANCE)),
            new Signature("var_pop", VALUE, 0, (constants, syntax) -> Dispersion.ofPopulation("var_pop", VARIANCE)),
            new Signature("min", VALUE, 0, (constants, syntax) -> MinMaxFunction.of(MIN, syntax)),
            new Signature("max", VALUE, 0, (constants, syntax) -> MinMaxFunction.of(MAX, syntax)),
            new Signature("bool_and", CONDITION, 0, (constants, syntax) -> new BooleanFunction(MIN)),
            new Signature("bool_or", CONDITION, 0, (constants, syntax) -> new BooleanFunction(MAX)),
            new Signature("first", VALUE, 0, (constants, syntax) -> ArgMinMaxFunction.byTime("first", MIN, syntax)),
            new Signature("last", VALUE, 0, (constants, syntax) -> ArgMinMaxFunction.byTime("last", MAX, syntax)),
            new Signature(
                    "min_by",
                    VALUE_AND_RANK,
                    0,
                    (constants, syntax) -> ArgMinMaxFunction.byRank("min_by", MIN, syntax)),
            new Signature(
                    "max_by",
                    VALUE_AND_RANK,
                    0,
                    (constants, syntax) -> ArgMinMaxFunction.byRank("max_by", MAX, syntax)),
            new Signature("recent", VALUE, 1, (constants, syntax) -> LastNDistinctFunction.of(constants.getFirst())),
            new Signature("percentile", VALUE, 1, (constants, syntax) -> Percentile.of(constants.getFirst())),
            new Signature("median", VALUE, 0, (constants, syntax) -> Percentile.ofMedian()));

    private static final Set<String> APPEND_ONLY_NAMES = Set.of("recent", "approx_count_distinct");
    private static final Set<String> ORDERED_NAMES = Set.of("first", "last", "min_by", "max_by", "recent");

    private AggregateFunctions() {}

    /** Returns false if the function needs an input that never retracts a row. */
    public static boolean supportsRetraction(String name) {
        return !APPEND_ONLY_NAMES.contains(name);
    }

    /** Returns true if the function's result can depend on the time and position of its events. */
    public static boolean readsEventPosition(String name) {
        return ORDERED_NAMES.contains(name);
    }

    public static List<String> names() {
        return SIGNATURES.stream().map(Signature::name).toList();
    }

    /** Looks up a lower-case name. */
    public static Optional<Signature> findSignature(String name) {
        return SIGNATURES.stream()
                .filter(signature -> signature.name().equals(name))
                .findFirst();
    }
}
