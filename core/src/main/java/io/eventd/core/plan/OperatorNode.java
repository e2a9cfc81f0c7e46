package io.eventd.core.plan;

import java.util.List;

/** A stream operator that runs in the stage of its input: it transforms the rows of another node before metrics aggregate them. */
public sealed interface OperatorNode extends StreamNode permits DedupeNode, UnnestNode, ProjectNode, FilterNode {
    StreamNode input();

    @Override
    default List<StreamNode> inputs() {
        return List.of(input());
    }
}
