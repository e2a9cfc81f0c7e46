package io.eventd.core.journal;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How far event time has advanced in one source, or in a set of sources that a metric reads together. Topics identify
 * it, because an upgrade may rename a source. Keyed state and the journal both embed it as JSON.
 *
 * @param streamTime the minimum stream time of the partitions, which never decreases; {@link
 *     CheckpointProgress#MAX_TIME} at the end of bounded input
 * @param idleAdvance the last time that all the partitions were idle at once, or null if they never were
 * @param fullyReadTime null for a table whose snapshot has not been read, and for any other source
 */
public record InputProgress(
        @JsonProperty("topics") List<String> topics,
        @JsonProperty("clock") long streamTime,
        @JsonProperty("quiet") CheckpointProgress.@Nullable IdleAdvance idleAdvance,

        @JsonProperty("fullyReadTime") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Long fullyReadTime) {
    public InputProgress(
            List<String> topics,
            long streamTime,
            CheckpointProgress.@Nullable IdleAdvance idleAdvance,
            @Nullable Long fullyReadTime) {
        this.topics = topics.stream().distinct().sorted().toList();
        this.streamTime = streamTime;
        this.idleAdvance = idleAdvance;
        this.fullyReadTime = fullyReadTime;
    }

    /** Creates the progress of an input that is not a table. */
    public InputProgress(List<String> topics, long streamTime, CheckpointProgress.@Nullable IdleAdvance idleAdvance) {
        this(topics, streamTime, idleAdvance, null);
    }

    /**
     * Returns the last wall clock time whose records a table has all read. It is the minimum time until the snapshot is
     * read, and the maximum time at the end of bounded input.
     */
    public long getFullyReadTime() {
        return fullyReadTime == null ? CheckpointProgress.MIN_TIME : fullyReadTime;
    }

    @JsonIgnore
    public boolean isSnapshotRead() {
        return fullyReadTime != null;
    }

    /**
     * Returns the progress of {@code topics}, which an upgrade may have regrouped since {@code inputs} were recorded. A
     * topic that none of them has is ignored, because its partitions start at the stream time of their source.
     */
    public static InputProgress select(List<InputProgress> inputs, List<String> topics) {
        Map<String, Long> streamTimeByTopic = new HashMap<>();
        for (InputProgress input : inputs) {
            input.topics.forEach(topic -> streamTimeByTopic.merge(topic, input.streamTime, Math::max));
        }
        streamTimeByTopic.keySet().retainAll(topics);
        Optional<InputProgress> sameTopics = inputs.stream()
                .filter(input -> Set.copyOf(input.topics).equals(streamTimeByTopic.keySet()))
                .findFirst();
        return new InputProgress(
                topics,
                streamTimeByTopic.values().stream().reduce(Math::min).orElse(CheckpointProgress.MIN_TIME),
                sameTopics.map(InputProgress::idleAdvance).orElse(null),
                sameTopics.map(InputProgress::fullyReadTime).orElse(null));
    }
}
