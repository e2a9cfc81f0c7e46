package io.eventd.engine.stage;

import io.eventd.core.config.CheckpointInterval;
import java.io.Serializable;

/**
 * Bounds the output of one subtask at one checkpoint. What exceeds a bound follows at later checkpoints, in order.
 *
 * @param maxResultsPerMetric how many results of closing windows one metric computes, and how many corrections and live
 *     updates. It computes at least one closing window of each key group, and the changes of one key group
 * @param maxTransactionBytes the size of the records in one Kafka transaction, which holds at least one batch
 */
public record OutputLimits(long maxResultsPerMetric, long maxTransactionBytes) implements Serializable {
    private static final long RESULTS_PER_SECOND = 500_000;
    private static final long BYTES_PER_SECOND = 256 << 20;
    private static final long MAX_SCALE_SECONDS = 20;

    /** The bounds grow with the checkpoint interval, so that a long interval does not limit the throughput. */
    public static OutputLimits forCheckpointInterval(CheckpointInterval interval) {
        long seconds = Math.clamp(interval.millis() / 1000, 1, MAX_SCALE_SECONDS);
        return new OutputLimits(seconds * RESULTS_PER_SECOND, seconds * BYTES_PER_SECOND);
    }
}
