package io.eventd.core.plan;

import java.util.List;

/** Drops an event if another one with the same {@code fields} is within {@code withinMillis} of it in event time. */
public record DedupeNode(StreamNode input, List<String> fields, long withinMillis) implements OperatorNode {}
