package io.eventd.core.expression;

import io.eventd.core.FatalException;

/** A syntax or validation error in an expression. */
public final class ExpressionException extends FatalException {
    private static final long serialVersionUID = 1;

    public ExpressionException(String message) {
        super(message);
    }
}
