package io.eventd.core.plan;

import io.eventd.core.config.SourceConfig;
import java.util.List;
import java.util.Objects;

/**
 * Keeps the current row of each key of a source. It stores decoded fields; the source's computed fields are added by a
 * {@link ProjectNode} downstream.
 */
public record TableNode(String stateName, SourceNode source) implements KeyedOperatorNode {
    public SourceConfig.Table table() {
        return Objects.requireNonNull(source.config().table());
    }

    @Override
    public String streamName() {
        return source.name();
    }

    @Override
    public List<StreamNode> inputs() {
        return List.of(source);
    }
}
