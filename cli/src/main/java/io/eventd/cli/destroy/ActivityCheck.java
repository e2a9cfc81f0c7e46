package io.eventd.cli.destroy;

import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.config.Pipeline;
import java.time.Duration;
import java.util.List;

/** Detects processes that hold no lock in the given data directory, such as a projector or a job on another machine. */
public final class ActivityCheck {
    private static final Duration MARGIN = Duration.ofSeconds(3);

    private ActivityCheck() {}

    /** Observes the heartbeats for more than two checkpoint intervals. */
    public static void requireNoWrites(Pipeline pipeline, List<OwnedResources> resources) {
        List<String> initial = readHeartbeats(resources);
        if (initial.isEmpty()) {
            return;
        }
        Duration timeout =
                MARGIN.plusMillis(2 * CheckpointInterval.of(pipeline.flink()).millis());
        if (Polling.waitUntil(timeout, () -> !readHeartbeats(resources).equals(initial))) {
            throw new FatalException("The " + pipeline + " is running: a process writes to its journal or to Redis."
                    + " Stop its aggregator and its projectors first. Nothing was deleted.");
        }
    }

    private static List<String> readHeartbeats(List<OwnedResources> resources) {
        return resources.stream()
                .flatMap(owned -> owned.readHeartbeat().stream())
                .toList();
    }
}
