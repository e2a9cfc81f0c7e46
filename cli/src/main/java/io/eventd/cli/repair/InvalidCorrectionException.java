package io.eventd.cli.repair;

/** An error in one line of a {@link CorrectionFile}. */
final class InvalidCorrectionException extends RuntimeException {
    private static final long serialVersionUID = 1;

    InvalidCorrectionException(String message) {
        super(message, null, false, false);
    }
}
