package io.eventd.audit.trace;

import io.eventd.audit.aggregate.JsonPayloads;
import io.eventd.audit.row.GroupKeys;
import io.eventd.audit.row.OriginRows;
import io.eventd.audit.row.Row;
import io.eventd.audit.row.UnfilteredPath;
import io.eventd.audit.row.UnfilteredPath.Condition;
import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.core.config.Metric;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.Event;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Labels the rows that derive from one origin with the reference model's verdict, if they belong to the traced result. */
public final class RowTracer {
    private final ResultTrace trace;
    private final TraceTarget target;
    private final OriginRows rows;
    private final List<CompiledPath> paths;

    /**
     * What the reference model did with one row of the origin.
     *
     * @param skippedWindowCount the number of its earliest windows that exclude it; null if the metric did not aggregate it
     * @param rejection why the metric rejected it, for any window
     * @param acceptingOperators the state names of the keyed operators that accepted it
     */
    public record Verdict(
            @Nullable Long skippedWindowCount, @Nullable RejectionReason rejection, Set<String> acceptingOperators) {
        public static Verdict ofRejection(RejectionReason reason) {
            return new Verdict(null, reason, Set.of());
        }
    }

    private record CompiledPath(
            UnfilteredPath steps,
            CompiledMetric metric,
            List<Condition> conditions,
            Map<String, CompiledExpression> fields) {}

    RowTracer(ResultTrace trace, TraceTarget target, StreamNode input, OriginRows rows, TimeSettings time) {
        this.trace = trace;
        this.target = target;
        this.rows = rows;
        this.paths = UnfilteredPath.streamPaths(rows, input)
                .map(path -> compilePath(path, target.history(), time))
                .toList();
    }

    private static CompiledPath compilePath(UnfilteredPath path, MetricVersionHistory history, TimeSettings time) {
        Metric metric = history.metric();
        ExpressionCompiler compiler = path.path().createCompiler();
        List<Condition> conditions = new ArrayList<>(path.conditions());
        if (metric.where() != null && path.operators().isEmpty()) {
            Expression where = Expression.parse(metric.where());
            conditions.add(new Condition(where, compiler.compileCondition(where)));
        }
        Map<String, CompiledExpression> fields = new LinkedHashMap<>();
        MetricFields.listFields(metric).forEach(field -> fields.put(field.path().toString(), compiler.compile(field)));
        return new CompiledPath(
                path,
                CompiledMetric.compile(new MetricNode(metric, history.input()), compiler, time),
                conditions,
                fields);
    }

    /** Returns the traced rows of {@code originRow}, assuming that its event is not a duplicate. */
    public List<TracedRow> traceRows(long time, EventPosition position, Row originRow, Verdict verdict) {
        OptionalLong precedingCount = target.countPrecedingWindows(time);
        if (precedingCount.isEmpty()) {
            return List.of();
        }
        boolean aggregated =
                verdict.skippedWindowCount() != null && verdict.skippedWindowCount() <= precedingCount.getAsLong();
        List<TracedRow> traced = new ArrayList<>();
        for (CompiledPath path : paths) {
            try {
                path.steps().path().forEachRow(originRow, row -> {
                    Event event = rows.select(row);
                    String group =
                            evaluateOrNull(() -> GroupKeys.format(path.metric().evaluateGroupBy(event)));
                    if (group == null || target.tracedGroups().test(group)) {
                        TracedRow unlabeled = new TracedRow(
                                time,
                                position,
                                traced.size(),
                                null,
                                "",
                                group == null ? null : formatFields(path, event));
                        traced.add(labelRow(unlabeled, path, event, aggregated, verdict));
                    }
                });
            } catch (RejectedException invalidArray) {
                if (verdict.rejection() != null) {
                    traced.add(new TracedRow(
                            time,
                            position,
                            traced.size(),
                            RowOutcome.REJECTED,
                            verdict.rejection().label(),
                            null));
                }
            }
        }
        return traced;
    }

    /** Records the rows of an event whose outcome is the same for all metrics. */
    public void recordEvent(long time, EventPosition position, Row originRow, RowOutcome outcome, String reason) {
        trace.addRows(traceRows(time, position, originRow, Verdict.ofRejection(RejectionReason.BAD_VALUE)).stream()
                .map(row -> row.withOutcome(outcome, reason))
                .toList());
    }

    /** Records a row of a keyed operator, which is never a duplicate. */
    public void recordRow(long time, EventPosition position, Row originRow, Verdict verdict) {
        trace.addRows(traceRows(time, position, originRow, verdict));
    }

    /** Records an event or a row that was rejected before it had fields. */
    public void recordUnreadable() {
        trace.countUnreadableEvent();
    }

    private static TracedRow labelRow(
            TracedRow row, CompiledPath path, Event event, boolean aggregated, Verdict verdict) {
        for (Condition condition : path.conditions()) {
            if (Boolean.FALSE.equals(evaluateOrNull(() -> condition.compiled().isTrue(event)))) {
                return row.withOutcome(
                        RowOutcome.FILTERED,
                        "where on " + condition.expression().describeFields());
            }
        }
        List<KeyedOperatorNode> operators = path.steps().operators();
        RejectionReason rejection = verdict.rejection();
        if (operators.isEmpty()) {
            if (aggregated) {
                return row.withOutcome(RowOutcome.COUNTED, "");
            }
            return rejection == null
                    ? row.withOutcome(RowOutcome.FILTERED, "before the metric's first event")
                    : row.withOutcome(RowOutcome.REJECTED, rejection.label());
        }
        // A lookup passes on a row that is late for some windows only, and its consumer decides again.
        boolean decidedDownstream = !path.steps().isOrdered()
                && verdict.acceptingOperators().contains(operators.getFirst().stateName());
        return rejection == null || decidedDownstream ? row : row.withOutcome(RowOutcome.REJECTED, rejection.label());
    }

    /** Omits the fields that cannot be evaluated. */
    private static String formatFields(CompiledPath path, Event event) {
        ObjectNode fields = JsonPayloads.NODES.objectNode();
        path.fields().forEach((name, field) -> {
            Value value = evaluateOrNull(() -> field.evaluate(event));
            if (value != null) {
                fields.set(name, JsonPayloads.toNode(value));
            }
        });
        return JsonPayloads.format(fields);
    }

    /** Returns null if the evaluation rejects the row, which the verdict already reflects. */
    private static <T> @Nullable T evaluateOrNull(Supplier<T> evaluation) {
        try {
            return evaluation.get();
        } catch (RejectedException e) {
            return null;
        }
    }
}
