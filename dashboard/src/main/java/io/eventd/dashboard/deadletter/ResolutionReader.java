package io.eventd.dashboard.deadletter;

import io.eventd.core.result.DeadLetter;
import java.util.function.Predicate;

/**
 * Tells which dead letters a backfill has resolved. That requires decoding their events, so the command line implements it.
 * It is called by one thread at a time.
 */
@FunctionalInterface
public interface ResolutionReader extends AutoCloseable {
    /** Returns a predicate that is true for the dead letters that are resolved now. It is valid until the next call. */
    Predicate<DeadLetter> readResolved();

    @Override
    default void close() {}
}
