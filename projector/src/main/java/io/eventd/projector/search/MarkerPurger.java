package io.eventd.projector.search;

import io.eventd.core.RetriableException;
import io.eventd.projector.Worker;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes the expired markers of retracted trailing results, which would otherwise accumulate for every group ever seen. */
final class MarkerPurger implements Worker {
    private static final Logger LOG = LoggerFactory.getLogger(MarkerPurger.class);
    private static final int MAX_MARKERS_PER_REQUEST = 10_000;
    private static final Duration BACKLOG_INTERVAL = Duration.ofSeconds(2);
    private static final Duration IDLE_INTERVAL = Duration.ofMinutes(10);

    private final String targetName;
    private final IndexManager index;

    MarkerPurger(String targetName, IndexManager index) {
        this.targetName = targetName;
        this.index = index;
    }

    @Override
    public Duration runOnce() {
        try {
            return index.deleteExpiredMarkers(MAX_MARKERS_PER_REQUEST) > 0 ? BACKLOG_INTERVAL : IDLE_INTERVAL;
        } catch (RetriableException failure) {
            LOG.warn(
                    "The projector cannot delete expired markers of the target {}: {}.",
                    targetName,
                    failure.getMessage());
            return IDLE_INTERVAL;
        }
    }

    @Override
    public void close() {}
}
