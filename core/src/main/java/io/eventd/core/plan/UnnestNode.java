package io.eventd.core.plan;

import io.eventd.core.config.NamedExpression;

/** Produces one row for each element of an array, with the element as the field {@code element.name()}. */
public record UnnestNode(StreamNode input, String streamName, NamedExpression element) implements OperatorNode {}
