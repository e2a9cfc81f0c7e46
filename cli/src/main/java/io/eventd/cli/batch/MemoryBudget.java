package io.eventd.cli.batch;

/** Bounds the heap that the state and the output of a run take together. */
final class MemoryBudget {
    private long remainingBytes;

    static final class ExceededException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    MemoryBudget(long maxBytes) {
        remainingBytes = maxBytes;
    }

    /** Negative {@code bytes} are returned to the budget. */
    void reserve(long bytes) {
        remainingBytes -= bytes;
        if (remainingBytes < 0) {
            throw new ExceededException();
        }
    }
}
