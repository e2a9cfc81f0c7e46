package io.eventd.core.config;

import java.io.Serializable;

/** A metric's value, a computed field, or the element of an unnested array. The expression is source text. */
public record NamedExpression(String name, String expression) implements Serializable {}
