package io.eventd.formats.schema;

/** A schema cannot be used. The message is a clause without a final period. */
public final class InvalidSchemaException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InvalidSchemaException(String problem) {
        super(problem);
    }

    public InvalidSchemaException(String schemaName, Throwable cause) {
        super(
                schemaName + ": "
                        + (cause.getMessage() == null
                                ? "it is nested too deeply or is incomplete"
                                : cause.getMessage().lines().findFirst().orElse("")),
                cause);
    }
}
