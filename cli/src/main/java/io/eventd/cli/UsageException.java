package io.eventd.cli;

import io.eventd.core.FatalException;

/** Arguments that are syntactically valid but unusable. The exit code is 2. */
final class UsageException extends FatalException {
    private static final long serialVersionUID = 1;

    UsageException(String message) {
        super(message);
    }
}
