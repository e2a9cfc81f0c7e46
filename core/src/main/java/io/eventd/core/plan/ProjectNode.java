package io.eventd.core.plan;

import io.eventd.core.config.NamedExpression;
import java.util.List;

/**
 * Adds computed fields to each row.
 *
 * @param streamName the source or stream that declares them
 */
public record ProjectNode(StreamNode input, String streamName, List<NamedExpression> fields) implements OperatorNode {}
