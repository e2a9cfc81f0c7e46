package io.eventd.aggregator.deploy;

import io.eventd.core.OutageLogger;
import io.eventd.core.RetriableException;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets a JobManager outlast an outage of the object store, or an election. */
public final class Outages {
    private static final Logger LOG = LoggerFactory.getLogger(Outages.class);

    private Outages() {}

    /** Calls {@code operation} again after each {@link RetriableException}. Throws if the thread is interrupted. */
    public static <T> T retry(Supplier<T> operation) {
        return new OutageLogger(LOG::warn, "The retry succeeded.").retryOperation(operation);
    }
}
