package io.eventd.core.plan;

import java.util.List;

/** Produces the rows of all of its inputs, of which it has at least two. */
public record UnionNode(List<StreamNode> inputs) implements StreamNode {}
