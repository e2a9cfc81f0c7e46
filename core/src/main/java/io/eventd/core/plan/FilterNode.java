package io.eventd.core.plan;

/** Keeps the rows for which {@code condition} is true. */
public record FilterNode(StreamNode input, String streamName, String condition) implements OperatorNode {}
