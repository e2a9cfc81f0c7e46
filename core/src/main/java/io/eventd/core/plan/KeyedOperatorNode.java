package io.eventd.core.plan;

import java.util.List;

/** A stream operator that keeps state by key, and so runs after a shuffle. */
public sealed interface KeyedOperatorNode extends StreamNode permits TableNode, LookupNode, JoinNode, SequenceNode {
    /**
     * Identifies the operator's state. It is a digest of the operator's semantics and of everything upstream, and is
     * unique in a plan. It is stored.
     */
    String stateName();

    /** The source or stream that declares the operator. */
    String streamName();

    /** Names the operator among the steps of its stream, for messages: {@code lookup product}. */
    default String describeStep() {
        return switch (this) {
            case TableNode table -> "table";
            case LookupNode lookup -> "lookup " + lookup.alias();
            case JoinNode join -> "join " + join.alias();
            case SequenceNode sequence -> "sequence";
        };
    }

    @Override
    default List<SourceNode> rowSources() {
        return inputs().getFirst().rowSources();
    }

    @Override
    default List<StreamNode> origins() {
        return List.of(this);
    }

    @Override
    default int depth() {
        return StreamNode.super.depth() + 1;
    }

    @Override
    default boolean retracts() {
        return true;
    }
}
