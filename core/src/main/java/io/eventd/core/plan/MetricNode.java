package io.eventd.core.plan;

import io.eventd.core.config.Metric;

/** Aggregates the events of {@code input}. */
public record MetricNode(Metric metric, StreamNode input) {}
