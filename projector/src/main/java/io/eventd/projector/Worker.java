package io.eventd.projector;

import java.time.Duration;

/**
 * A task that the projector runs repeatedly on a thread of its own. An iteration that fails with a retriable exception
 * is retried.
 */
public interface Worker extends AutoCloseable {
    /** Does a bounded amount of work, and returns the delay before the next call. */
    Duration runOnce();

    @Override
    void close();
}
