package io.eventd.core.journal;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The input that one checkpoint covers. The output up to and including that checkpoint reflects exactly this input,
 * except for the windows that {@code laggingMetrics} have yet to publish.
 *
 * @param inputs one for each source, then one for each set of several sources that a metric reads
 * @param watermark every metric has published the windows that end at or before this time; near {@link #MIN_TIME} if
 *     none has closed
 * @param metricWatermarks the same for each metric that has one, by name; for a trailing window, the time as of which
 *     it is published. Empty in an entry that eventd 0.1 wrote
 * @param laggingMetrics the metrics with closed windows that wait for a later checkpoint, each with the time by which
 *     it has published all its windows
 * @param backfills those that are unfinished. One is omitted from the checkpoint that holds its last withdrawal onwards
 */
public record CheckpointProgress(
        long checkpointId,
        long writtenAtMillis,
        List<InputProgress> inputs,
        long watermark,
        Map<String, Long> metricWatermarks,
        List<PartitionPosition> partitions,
        EventCounters counters,
        Map<String, Long> laggingMetrics,
        List<BackfillProgress> backfills)
        implements JournalEntry {
    /**
     * The stream time before the first event. Like {@link #MAX_TIME}, it is exact as a double, and adding a duration
     * cannot overflow.
     */
    public static final long MIN_TIME = -(1L << 52);

    public static final long MAX_TIME = 1L << 52;

    /** Returns the minimum stream time of all sources. */
    public long streamTime() {
        return inputs.stream().mapToLong(InputProgress::streamTime).min().orElse(MIN_TIME);
    }

    /** Returns the progress of the source, or the set of sources, that reads {@code topics}. */
    public InputProgress getInput(List<String> topics) {
        return InputProgress.select(inputs, topics);
    }

    /** Returns a copy whose watermarks are held back by {@code metrics}. A trailing window holds back only its own. */
    public CheckpointProgress withLaggingMetrics(Map<String, Long> metrics, Set<String> trailingMetricNames) {
        Map<String, Long> watermarks = new TreeMap<>(metricWatermarks);
        metrics.forEach((name, laggingWatermark) ->
                watermarks.computeIfPresent(name, (sameName, own) -> Math.min(own, laggingWatermark)));
        watermarks.values().removeIf(time -> time <= MIN_TIME);
        long minWatermark = metrics.entrySet().stream()
                .filter(entry -> !trailingMetricNames.contains(entry.getKey()))
                .mapToLong(Map.Entry::getValue)
                .reduce(watermark, Math::min);
        return new CheckpointProgress(
                checkpointId,
                writtenAtMillis,
                inputs,
                minWatermark,
                watermarks,
                partitions,
                counters,
                metrics,
                backfills);
    }

    public Optional<BackfillProgress> findProgress(Backfill backfill) {
        return backfills.stream()
                .filter(progress -> progress.id() == backfill.id())
                .findFirst();
    }

    /** Returns true if this checkpoint has all the output of {@code backfill}, which must belong to the current epoch. */
    public boolean hasCompleted(Backfill backfill) {
        return checkpointId >= backfill.id() && findProgress(backfill).isEmpty();
    }

    /** Returns a clause for each distinct thing that partitions wait for. */
    public List<String> describeWaits() {
        return partitions.stream()
                .filter(position -> position.waitReason() != null)
                .map(position -> "the topic " + position.topic() + " waits for " + position.waitReason())
                .distinct()
                .toList();
    }

    /** Returns true if bounded input has been read to its end, and every window has been published. */
    public boolean isFinal() {
        return streamTime() == MAX_TIME && laggingMetrics.isEmpty();
    }

    @Override
    public String key() {
        return "progress";
    }

    /**
     * All partitions of an input were idle and had no lag at {@code wallClock}. That closed the windows that end before {@code
     * wallClock} minus out-of-order, up to the last window that contains {@code maxEventTime}.
     *
     * <p>Keyed state and the journal both embed it as JSON, so its names are explicit.
     */
    public record IdleAdvance(
            @JsonProperty("wallClock") long wallClock,
            @JsonProperty("latestTime") long maxEventTime) {}

    /**
     * The records from {@code startOffset} (inclusive) to {@code nextOffset} (exclusive) have been read.
     *
     * @param currentRulesOffset the records before this offset were read by eventd 0.1, under its rules for time and
     *     values; {@link #ONLY_RELEASED_RULES} in a position that eventd 0.1 wrote
     * @param waitReason what the next record waits for, such as its schema; null if it does not wait
     * @param snapshotEndOffset a table's end offset when it was first read; 0 in any other source, and in a partition
     *     that was added later
     */
    public record PartitionPosition(
            String topic,
            int partition,
            long startOffset,
            long nextOffset,
            long streamTime,
            boolean idle,
            long currentRulesOffset,
            @Nullable String waitReason,
            long snapshotEndOffset)
            implements Serializable {
        public static final long ONLY_RELEASED_RULES = Long.MAX_VALUE;

        public PartitionPosition(
                String topic, int partition, long startOffset, long nextOffset, long streamTime, boolean idle) {
            this(topic, partition, startOffset, nextOffset, streamTime, idle, 0, null, 0);
        }
    }
}
