package io.eventd.chaos.workload;

import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** The events of a run, in the order of sending. */
public interface Workload {
    /** Returns the next event, or null if there are no more. */
    @Nullable
    Message next();

    /** Returns the rows that its tables have before the pipeline first starts. */
    default List<Message> generateSnapshot() {
        return List.of();
    }

    /** Returns the outliers among the events so far, or empty if the workload sent none on purpose. */
    default Optional<Outliers> getOutliers() {
        return Optional.empty();
    }

    /**
     * The events that are dated far ahead of their neighbours.
     *
     * @param maxStreamTime no other valid event in {@code topics} is later, so a greater stream time has followed an outlier
     */
    record Outliers(long count, List<String> topics, long maxStreamTime) {}

    /**
     * One record.
     *
     * @param key selects the partition; records without one are distributed in turn
     * @param samePartition true if it goes to the partition of the topic's previous record
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Message(
            String topic, @Nullable String key, byte @Nullable [] value, List<Header> headers, boolean samePartition) {
        public Message(String topic, byte @Nullable [] value) {
            this(topic, null, value, List.of(), false);
        }
    }
}
