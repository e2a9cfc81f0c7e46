package io.eventd.audit.aggregate;

import io.eventd.audit.sort.ExternalSorter;
import io.eventd.core.FatalException;
import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.metric.AggregateCall;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueComparator;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * An aggregate call, with its reference implementation and its argument rules.
 *
 * @param uses one for each argument; an event is ignored if an argument is null, except the value that accompanies a rank
 * @param factory receives a supplier of sorters
 */
public record ReferenceAggregateCall(
        AggregateCall call,
        ReferenceSortKeys sortKeys,
        List<ArgumentUse> uses,
        boolean dependsOnOrder,
        Function<Supplier<ExternalSorter>, ReferenceAggregate> factory) {
    private static final Pattern ZERO_PADDED = Pattern.compile(" *[-+]?0\\d");

    /** How an argument is used, which determines its valid types. */
    enum ArgumentUse {
        /** Only tested for null. */
        COUNTED,
        /** A boolean. */
        TESTED,
        HASHED,
        STORED,
        /** Compared and returned. */
        COMPARED,
        /** Only compared. */
        RANKED,
        ADDED
    }

    private ReferenceAggregateCall(
            AggregateCall call,
            List<ArgumentUse> uses,
            boolean dependsOnOrder,
            Function<Supplier<ExternalSorter>, ReferenceAggregate> factory) {
        this(call, new ReferenceSortKeys(call.timestampSyntax()), uses, dependsOnOrder, factory);
    }

    public static ReferenceAggregateCall of(AggregateCall call) {
        List<ArgumentUse> stored = List.of(ArgumentUse.STORED);
        List<ArgumentUse> tested = List.of(ArgumentUse.TESTED);
        List<ArgumentUse> added = List.of(ArgumentUse.ADDED);
        List<ArgumentUse> compared = List.of(ArgumentUse.COMPARED);
        List<ArgumentUse> ranked = List.of(ArgumentUse.STORED, ArgumentUse.RANKED);
        Comparator<Value> byKey = new ReferenceSortKeys(call.timestampSyntax()).createComparator();
        Comparator<Value> byKeyThenValue =
                byKey.thenComparing(ValueComparator::compare).thenComparing(Value::timestampKind);
        return switch (call.name()) {
            case "count" ->
                new ReferenceAggregateCall(
                        call, List.of(ArgumentUse.COUNTED), false, _ -> new ReferenceAggregate.Count());
            case "count_distinct" ->
                new ReferenceAggregateCall(
                        call,
                        Collections.nCopies(call.argumentCount(), ArgumentUse.STORED),
                        false,
                        sorters -> new ReferenceAggregate.DistinctCount(sorters.get(), true));
            case "count_if" -> new ReferenceAggregateCall(call, tested, false, _ -> new ReferenceAggregate.CountIf());
            case "bool_or" ->
                new ReferenceAggregateCall(
                        call, tested, false, _ -> new ReferenceAggregate.BooleanReduction(Boolean::logicalOr));
            case "bool_and" ->
                new ReferenceAggregateCall(
                        call, tested, false, _ -> new ReferenceAggregate.BooleanReduction(Boolean::logicalAnd));
            case "sum_distinct" ->
                new ReferenceAggregateCall(
                        call, added, false, sorters -> new ReferenceAggregate.DistinctSum(sorters.get()));
            case "approx_count_distinct" ->
                new ReferenceAggregateCall(
                        call,
                        List.of(ArgumentUse.HASHED),
                        false,
                        sorters -> new ReferenceAggregate.DistinctCount(sorters.get(), false));
            case "sum" -> new ReferenceAggregateCall(call, added, false, _ -> new ReferenceAggregate.Sum());
            case "avg" -> new ReferenceAggregateCall(call, added, false, _ -> new ReferenceAggregate.Average());
            case "stddev" ->
                new ReferenceAggregateCall(call, added, false, _ -> new ReferenceDispersion(1, BigDecimal::sqrt));
            case "stddev_pop" ->
                new ReferenceAggregateCall(call, added, false, _ -> new ReferenceDispersion(0, BigDecimal::sqrt));
            case "variance" ->
                new ReferenceAggregateCall(call, added, false, _ -> new ReferenceDispersion(1, BigDecimal::round));
            case "var_pop" ->
                new ReferenceAggregateCall(call, added, false, _ -> new ReferenceDispersion(0, BigDecimal::round));
            case "min" ->
                new ReferenceAggregateCall(
                        call,
                        compared,
                        false,
                        _ -> new ReferenceAggregate.ArgMinMax(byKeyThenValue, order -> order < 0));
            case "max" ->
                new ReferenceAggregateCall(
                        call,
                        compared,
                        false,
                        _ -> new ReferenceAggregate.ArgMinMax(byKeyThenValue, order -> order > 0));
            case "first" ->
                new ReferenceAggregateCall(call, stored, true, _ -> new ReferenceAggregate.ArgMinMax(_ -> false));
            case "last" ->
                new ReferenceAggregateCall(call, stored, true, _ -> new ReferenceAggregate.ArgMinMax(_ -> true));
            case "min_by" ->
                new ReferenceAggregateCall(
                        call, ranked, true, _ -> new ReferenceAggregate.ArgMinMax(byKey, order -> order < 0));
            case "max_by" ->
                new ReferenceAggregateCall(
                        call, ranked, true, _ -> new ReferenceAggregate.ArgMinMax(byKey, order -> order >= 0));
            case "recent" ->
                new ReferenceAggregateCall(
                        call,
                        stored,
                        true,
                        _ -> new ReferenceAggregate.LastNDistinct(
                                call.constants().getFirst().number().intValue()));
            case "percentile" ->
                new ReferenceAggregateCall(
                        call,
                        added,
                        false,
                        sorters -> new ReferenceAggregate.Percentile(
                                sorters.get(), call.constants().getFirst().number()));
            case "median" ->
                new ReferenceAggregateCall(
                        call,
                        added,
                        false,
                        sorters -> new ReferenceAggregate.Percentile(sorters.get(), new BigDecimal("0.5")));
            default -> throw new FatalException("The audit has no reference implementation of " + call.name() + "().");
        };
    }

    public ReferenceAggregate createAggregate(Supplier<ExternalSorter> sorters) {
        return factory.apply(sorters);
    }

    /** Throws a {@link RejectedException} if an argument has an invalid type or is too large. */
    public void writeArguments(Event event, ByteWriter row) {
        Value[] arguments = call.evaluate(event);
        if (arguments == null || hasIgnoredNull(arguments)) {
            row.writeBoolean(false);
            return;
        }
        row.writeBoolean(true);
        for (int i = 0; i < arguments.length; i++) {
            if (uses.get(i) != ArgumentUse.COUNTED) {
                validateArgument(arguments[i], uses.get(i)).writeTyped(row);
            }
        }
    }

    private boolean hasIgnoredNull(Value[] arguments) {
        return uses.getLast() == ArgumentUse.RANKED
                ? arguments[arguments.length - 1].isNull()
                : Arrays.stream(arguments).anyMatch(Value::isNull);
    }

    /** Returns an empty list if the call ignores the event. */
    public List<Value> readArguments(ByteReader row) {
        if (!row.readBoolean()) {
            return List.of();
        }
        List<Value> arguments = new ArrayList<>(uses.size());
        uses.forEach(use -> arguments.add(use == ArgumentUse.COUNTED ? new Value() : new Value().read(row)));
        return arguments;
    }

    public static boolean isZeroPadded(Value value) {
        return value.kind() == Value.Kind.TEXT
                && ZERO_PADDED.matcher(value.text()).lookingAt();
    }

    private Value validateArgument(Value argument, ArgumentUse use) {
        boolean ordered = use == ArgumentUse.COMPARED || use == ArgumentUse.RANKED;
        boolean keepsText = (use == ArgumentUse.COMPARED && isZeroPadded(argument))
                || (ordered && sortKeys.isFormattedTime(argument));
        boolean number = (use == ArgumentUse.ADDED || ordered) && !keepsText && Numbers.coerce(argument);
        boolean json = argument.kind() == Value.Kind.JSON;
        if ((use == ArgumentUse.ADDED && !number) || (ordered && json)) {
            throw new RejectedException(RejectionReason.BAD_VALUE, "argument");
        }
        boolean text = json || argument.kind() == Value.Kind.TEXT;
        if (text && use != ArgumentUse.HASHED && argument.utf8().size() > Limits.MAX_VALUE_BYTES) {
            throw new RejectedException(RejectionReason.TOO_LARGE, "argument");
        }
        return argument;
    }
}
