package io.eventd.core.plan;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.TimeSettings;
import java.util.List;

/**
 * Reads and decodes the records of one or more topics. {@code time.field} and {@code dedupe} may name the computed
 * fields of {@code config}. Other nodes get those fields from a {@link ProjectNode} downstream.
 */
public record SourceNode(SourceConfig config) implements StreamNode {
    public String name() {
        return config.name();
    }

    public boolean isTable() {
        return config.table() != null;
    }

    public List<String> topics() {
        return config.topics();
    }

    @Override
    public List<StreamNode> inputs() {
        return List.of();
    }

    @Override
    public List<SourceNode> sources() {
        return List.of(this);
    }

    @Override
    public List<SourceNode> rowSources() {
        return List.of(this);
    }

    @Override
    public List<StreamNode> origins() {
        return List.of(this);
    }

    @Override
    public TimeSettings time() {
        return config.time();
    }
}
