package io.eventd.aggregator.failure;

import io.eventd.core.FatalException;
import java.util.function.Supplier;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Fails the job without a restart. Flink restarts it after any exception that is not wrapped here. */
public final class FatalErrors {
    private FatalErrors() {}

    /** Returns an exception that tells Flink not to restart the job. */
    public static SuppressRestartsException suppressRestart(FatalException fatal) {
        return new SuppressRestartsException(fatal);
    }

    /** Calls {@code action}, and tells Flink not to restart the job if it throws a {@link FatalException}. */
    public static <T> T suppressRestartIfFatal(Supplier<T> action) {
        try {
            return action.get();
        } catch (FatalException fatal) {
            throw suppressRestart(fatal);
        }
    }
}
