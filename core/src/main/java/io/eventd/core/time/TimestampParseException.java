package io.eventd.core.time;

/** Text is not a valid timestamp. It has no stack trace, since bad input may cause one for each event. */
final class TimestampParseException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String problem;

    /** {@code problem} completes a sentence about the text, such as "has no English month name". */
    TimestampParseException(String problem) {
        super(problem, null, false, false);
        this.problem = problem;
    }

    String getProblem() {
        return problem;
    }
}
