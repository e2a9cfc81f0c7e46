package io.eventd.engine.watermark;

import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import java.util.List;
import java.util.stream.Stream;

/**
 * Sources whose time advances together: one source, or all those that a metric reads. An idle partition follows the
 * other partitions of its groups, and a group's watermark follows the wall clock when all its partitions are idle.
 *
 * @param sourceIndexes indexes into the plan's sources, in ascending order
 * @param topics in ascending order
 */
public record SourceGroup(List<Integer> sourceIndexes, List<String> topics) {
    /** Returns each source alone, in plan order, and then each distinct set of several that a metric reads. */
    public static List<SourceGroup> listAll(PipelinePlan plan) {
        return Stream.<StreamNode>concat(
                        plan.sources().stream(), plan.metrics().stream().map(MetricNode::input))
                .map(node -> of(plan, node))
                .distinct()
                .toList();
    }

    /** A table's time says nothing about other sources, so it is always alone in its group. */
    static SourceGroup of(PipelinePlan plan, StreamNode node) {
        List<SourceNode> streams =
                node.sources().stream().filter(source -> !source.isTable()).toList();
        List<SourceNode> members = streams.isEmpty() ? List.of(node.sources().getFirst()) : streams;
        return new SourceGroup(
                members.stream().map(plan.sources()::indexOf).sorted().toList(),
                members.stream()
                        .flatMap(source -> source.topics().stream())
                        .sorted()
                        .toList());
    }

    boolean isUnion() {
        return sourceIndexes.size() > 1;
    }
}
