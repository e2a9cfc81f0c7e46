package io.eventd.core.plan;

import java.util.List;

/** Determines by which paths the rows of one keyed operator reach a node. */
public record OperatorReach(KeyedOperatorNode operator) {
    /** Returns the distinct names of the metrics downstream, in plan order. */
    public List<String> findMetricNames(PipelinePlan plan) {
        return plan.metrics().stream()
                .filter(node -> reaches(node.input()))
                .map(node -> node.metric().name())
                .distinct()
                .toList();
    }

    /** Returns true if a path to {@code node} has a join or a sequence, which may be the operator itself. */
    public boolean reachesInOrder(StreamNode node) {
        return (node instanceof JoinNode || node instanceof SequenceNode)
                ? reaches(node)
                : node.inputs().stream().anyMatch(this::reachesInOrder);
    }

    /** Returns true if all keyed operators on a path to {@code node} are lookups, the operator itself included. */
    public boolean reachesThroughLookups(StreamNode node) {
        return node.origins().stream()
                .anyMatch(origin -> origin instanceof LookupNode lookup
                        && (lookup.equals(operator) || reachesThroughLookups(lookup.input())));
    }

    private boolean reaches(StreamNode node) {
        return node.equals(operator) || node.inputs().stream().anyMatch(this::reaches);
    }
}
