package io.eventd.core.plan;

import io.eventd.core.config.TimeSettings;
import java.util.List;

/** A node of the plan that produces rows. */
public sealed interface StreamNode permits SourceNode, UnionNode, OperatorNode, KeyedOperatorNode {
    /** The nodes that this node reads directly. */
    List<StreamNode> inputs();

    /** The distinct sources upstream of this node, including those that are only looked up or joined. */
    default List<SourceNode> sources() {
        return inputs().stream()
                .flatMap(input -> input.sources().stream())
                .distinct()
                .toList();
    }

    /** The distinct sources whose events give this node's rows their time and position. */
    default List<SourceNode> rowSources() {
        return inputs().stream()
                .flatMap(input -> input.rowSources().stream())
                .distinct()
                .toList();
    }

    /** The nearest sources and keyed operators: those from which only stateless steps lead to this node. */
    default List<StreamNode> origins() {
        return inputs().stream()
                .flatMap(input -> input.origins().stream())
                .distinct()
                .toList();
    }

    /** The greatest number of keyed operators on a path from a source to this node, including this node. */
    default int depth() {
        return inputs().stream().mapToInt(StreamNode::depth).max().orElse(0);
    }

    /** Returns true if this node can retract a row that it has produced. */
    default boolean retracts() {
        return inputs().stream().anyMatch(StreamNode::retracts);
    }

    /** Returns true if a join or a sequence is on a path from {@code source} to this node, including this node. */
    default boolean ordersRowsOf(SourceNode source) {
        return (this instanceof JoinNode || this instanceof SequenceNode)
                ? readsFrom(source)
                : inputs().stream().anyMatch(input -> input.ordersRowsOf(source));
    }

    /** Returns true if some of this node's rows are those of a table, which can change at any time. */
    default boolean hasTableRows() {
        return rowSources().stream().anyMatch(SourceNode::isTable);
    }

    /** The time settings of the first source. Each row of a union is timed by the settings of its own source. */
    default TimeSettings time() {
        return inputs().getFirst().time();
    }

    /** Returns true if this node is {@code source} or is downstream of it. */
    default boolean readsFrom(SourceNode source) {
        return sources().contains(source);
    }
}
