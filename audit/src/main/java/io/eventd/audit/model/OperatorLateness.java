package io.eventd.audit.model;

import io.eventd.audit.operator.RowHeader;
import io.eventd.audit.scope.MetricVersionIndex;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Decides for which metrics downstream of one keyed operator an event of one source is late, in one epoch. */
final class OperatorLateness {
    private final MetricVersionIndex histories;
    private final KeyedOperatorNode operator;

    private final long minFinalTime;
    private final long latenessMillis;

    /** The metrics with a join or a sequence on a path from the operator, which is included. */
    private final List<String> orderedMetricNames = new ArrayList<>();

    /** The metrics with only lookups on a path from the operator. */
    private final List<MetricVersion> lookupMetrics = new ArrayList<>();

    /**
     * @param accepted false if the event is late for everything downstream
     * @param lateForOrdering true if no join or sequence takes the event
     */
    record Verdict(List<String> lateMetricNames, boolean accepted, boolean lateForOrdering) {}

    OperatorLateness(
            MetricVersionIndex histories,
            ReadScope scope,
            PipelinePlan plan,
            KeyedOperatorNode operator,
            SourceConfig source) {
        this.histories = histories;
        this.operator = operator;
        minFinalTime = scope.epoch().operators().getFinalTime(source);
        long maxLatenessMillis = source.time().latenessMillis();
        for (int metricIndex = 0; metricIndex < plan.metrics().size(); metricIndex++) {
            MetricVersion version = scope.versions().get(metricIndex);
            StreamNode input = plan.metrics().get(metricIndex).input();
            if (streamOrderingNodes(input).anyMatch(node -> node.readsFrom(new SourceNode(source)))) {
                maxLatenessMillis = Math.max(maxLatenessMillis, version.metric().latenessMillis());
            }
            if (streamOrderingNodes(input)
                    .flatMap(OperatorGraph::streamKeyedNodes)
                    .anyMatch(this::isOperator)) {
                orderedMetricNames.add(version.metric().name());
            }
            if (isReachedThroughLookups(input)) {
                lookupMetrics.add(version);
            }
        }
        latenessMillis = maxLatenessMillis;
    }

    List<String> listMetricNames() {
        return Stream.concat(
                        orderedMetricNames.stream(),
                        lookupMetrics.stream().map(version -> version.metric().name()))
                .toList();
    }

    Verdict judgeEvent(long eventTime, long watermark) {
        boolean lateForOrdering =
                watermark != RowHeader.NEVER_LATE && eventTime <= Math.max(minFinalTime, watermark - latenessMillis);
        List<String> lateMetricNames = new ArrayList<>(lateForOrdering ? orderedMetricNames : List.of());
        boolean accepted = !lateForOrdering && !orderedMetricNames.isEmpty();
        for (MetricVersion version : lookupMetrics) {
            WindowCounts windows =
                    WindowCounts.countAfterLookup(histories.getHistory(version), version, eventTime, watermark);
            accepted |= windows.beforeCutover() + windows.late() < windows.total();
            if (windows.late() > 0) {
                lateMetricNames.add(version.metric().name());
            }
        }
        return new Verdict(lateMetricNames, accepted || lateMetricNames.isEmpty(), lateForOrdering);
    }

    private static Stream<KeyedOperatorNode> streamOrderingNodes(StreamNode node) {
        return OperatorGraph.streamKeyedNodes(node)
                .filter(keyed -> keyed instanceof JoinNode || keyed instanceof SequenceNode);
    }

    private boolean isReachedThroughLookups(StreamNode node) {
        return node.origins().stream()
                .anyMatch(origin -> origin instanceof LookupNode lookup
                        && (isOperator(lookup) || isReachedThroughLookups(lookup.input())));
    }

    private boolean isOperator(KeyedOperatorNode node) {
        return node.stateName().equals(operator.stateName());
    }
}
