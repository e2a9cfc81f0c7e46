/**
 * SQL expressions: parsed into an {@link io.eventd.core.expression.Expression} tree, then compiled once into evaluators
 * that each reuse one result value.
 */
@NullMarked
package io.eventd.core.expression;

import org.jspecify.annotations.NullMarked;
