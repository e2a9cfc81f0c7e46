package io.eventd.audit.model;

import io.eventd.audit.operator.OperatorInput;
import io.eventd.audit.row.Row;
import io.eventd.audit.row.SourceRows;
import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.MetricVersionIndex;
import io.eventd.audit.trace.ResultTrace;
import io.eventd.audit.trace.RowTracer;
import io.eventd.audit.trace.TracedRow;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The metrics and keyed operators that read one source through stateless steps only, in one {@link ReadScope}. */
final class SourceConsumers {

    private final List<MetricConsumer> metrics = new ArrayList<>();
    private final List<OperatorInputCollector> operatorInputs = new ArrayList<>();
    private final Map<Integer, String> stateNamesByInputId = new HashMap<>();

    private record MetricConsumer(
            MetricVersionHistory history,
            MetricVersion version,
            MetricInputCollector collector,
            @Nullable RowTracer tracer) {}

    /** Compiles the consumers' expressions over {@code rows}. */
    SourceConsumers(
            MetricVersionIndex histories,
            ReadScope scope,
            SourceConfig config,
            OperatorGraph operators,
            SourceRows rows,
            ResultTrace trace) {
        SourceNode source = new SourceNode(config);
        for (MetricVersion version : scope.versions()) {
            if (version.input().readsFrom(config)) {
                MetricVersionHistory history = histories.getHistory(version);
                StreamNode input = MetricVersionIndex.findInput(history.latestVersion(), scope.epoch());
                metrics.add(new MetricConsumer(
                        history,
                        version,
                        new MetricInputCollector(history, input, rows, config.time()),
                        trace.createTracer(history, input, rows, config.time())));
            }
        }
        PipelinePlan plan = scope.createPlan();
        for (KeyedOperatorNode node : plan.keyedOperators()) {
            for (int inputIndex = 0; inputIndex < node.inputs().size(); inputIndex++) {
                StreamNode inputNode = node.inputs().get(inputIndex);
                if (inputNode.origins().contains(source)) {
                    OperatorInput input = operators
                            .findOperator(scope.epochIndex(), node)
                            .inputs()
                            .get(inputIndex);
                    stateNamesByInputId.put(operators.getInputId(input), node.stateName());
                    operatorInputs.add(new OperatorInputCollector(
                            new OperatorLateness(histories, scope, plan, node, config),
                            input.compileProjection(rows, inputNode),
                            operators.getInputId(input),
                            scope.epochIndex()));
                }
            }
        }
    }

    /** @param watermark of the event's partition before the event, or {@link RowHeader#NEVER_LATE} */
    ClassifiedEvent classifyEvent(EventPosition position, Row row, long eventTime, long watermark) {
        List<ConsumerInput> inputs = new ArrayList<>();
        SequencedMap<String, RejectionReason> reasonsByMetric = new LinkedHashMap<>();
        for (MetricConsumer metric : metrics) {
            WindowCounts windows =
                    WindowCounts.countAtWatermark(metric.history(), metric.version(), eventTime, watermark);
            try {
                if (metric.collector().collectInputs(row, windows, inputs::add)) {
                    reasonsByMetric.putIfAbsent(metric.version().metric().name(), RejectionReason.LATE);
                }
            } catch (RejectedException e) {
                reasonsByMetric.putIfAbsent(metric.version().metric().name(), e.reason());
            }
        }
        for (OperatorInputCollector input : operatorInputs) {
            input.collectRows(row, eventTime, watermark, inputs::add, reasonsByMetric::putIfAbsent);
        }
        String deadLetter = reasonsByMetric.isEmpty()
                ? null
                : ClassifiedEvent.formatDeadLetter(reasonsByMetric.firstEntry().getValue(), reasonsByMetric.keySet());
        List<TracedRow> tracedRows = new ArrayList<>();
        for (MetricConsumer metric : metrics) {
            if (metric.tracer() != null) {
                RowTracer.Verdict verdict = createVerdict(metric.history(), inputs, reasonsByMetric);
                tracedRows.addAll(metric.tracer().traceRows(eventTime, position, row, verdict));
            }
        }
        return new ClassifiedEvent(position, eventTime, deadLetter, !inputs.isEmpty(), inputs, tracedRows);
    }

    /** Returns true if {@code input} belongs to one of these consumers. */
    boolean ownsInput(ConsumerInput input) {
        return switch (input) {
            case AggregateInput aggregated ->
                metrics.stream().anyMatch(metric -> metric.history().index() == aggregated.ownerIndex());
            case OperatorRow row -> stateNamesByInputId.containsKey(row.inputId());
        };
    }

    /** Returns the tracer of the result that {@code explain} traces, if these events feed it. */
    Optional<RowTracer> findTracer() {
        return metrics.stream()
                .flatMap(metric -> Stream.ofNullable(metric.tracer()))
                .findAny();
    }

    private RowTracer.Verdict createVerdict(
            MetricVersionHistory history, List<ConsumerInput> inputs, Map<String, RejectionReason> reasonsByMetric) {
        Long skippedWindowCount = null;
        Set<String> acceptingOperators = new HashSet<>();
        for (ConsumerInput input : inputs) {
            if (input instanceof OperatorRow row) {
                acceptingOperators.add(stateNamesByInputId.get(row.inputId()));
            } else if (input instanceof AggregateInput aggregated && aggregated.ownerIndex() == history.index()) {
                skippedWindowCount = aggregated.skippedWindowCount();
            }
        }
        return new RowTracer.Verdict(
                skippedWindowCount, reasonsByMetric.get(history.metric().name()), acceptingOperators);
    }
}
