package io.eventd.cli.inspect;

import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.core.event.FieldPath;
import io.eventd.core.metric.RowLayouts;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.plan.TableNode;
import java.util.List;

/** Describes what a keyed operator stores and how long it delays rows, for {@code eventd check}. */
public final class OperatorCostFormatter {
    private OperatorCostFormatter() {}

    public static List<String> formatCosts(PipelinePlan plan) {
        RowLayouts layouts = RowLayouts.of(plan);
        return plan.keyedOperators().stream()
                .map(operator -> formatName(operator) + ": " + formatCost(plan, layouts, operator))
                .toList();
    }

    static String formatName(KeyedOperatorNode operator) {
        return operator instanceof TableNode
                ? "table " + operator.streamName()
                : operator.describeStep() + " of " + operator.streamName();
    }

    private static String formatCost(PipelinePlan plan, RowLayouts layouts, KeyedOperatorNode operator) {
        return switch (operator) {
            case TableNode _ -> "stores 1 row for each key";
            case LookupNode lookup ->
                "a row waits about "
                        + DisplayFormats.formatDuration(lookup.table().time().outOfOrderMillis())
                        + " for the table; stores " + formatFields(layouts.getFields(lookup, 1))
                        + " of each version that "
                        + (lookup.input().hasTableRows() ? "the table has had" : "a row may still need");
            case JoinNode join ->
                "a row waits up to " + DisplayFormats.formatDuration(join.withinMillis())
                        + " for a match; stores the rows of both sides for "
                        + DisplayFormats.formatDuration(
                                join.withinMillis() + join.beforeMillis() + findCorrectionMillis(plan, join))
                        + (join.all() ? "; each match gives a row" : "");
            case SequenceNode sequence ->
                "stores each row for " + DisplayFormats.formatDuration(findCorrectionMillis(plan, sequence))
                        + ", and each key "
                        + (sequence.expireMillis() == null
                                ? "without limit, since expire is not set"
                                : "until it has had no row for "
                                        + DisplayFormats.formatDuration(sequence.expireMillis()));
        };
    }

    private static String formatFields(List<FieldPath> fields) {
        return fields.stream().anyMatch(path -> path.segments().isEmpty())
                ? "all fields"
                : DisplayFormats.formatCount(fields.size(), "field");
    }

    /** Returns how far behind the stream time an event can still correct the operator's output. */
    private static long findCorrectionMillis(PipelinePlan plan, KeyedOperatorNode operator) {
        return operator.sources().stream()
                .filter(source -> !source.isTable())
                .mapToLong(source -> source.time().outOfOrderMillis() + plan.findRetractionLatenessMillis(source))
                .max()
                .orElseThrow();
    }
}
