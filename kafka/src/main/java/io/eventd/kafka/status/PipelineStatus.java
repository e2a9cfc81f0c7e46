package io.eventd.kafka.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.PlanProgress;
import io.eventd.core.plan.SourceNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's status at one point in time, as {@code eventd status --json} and {@code <name>:status} publish it. Times
 * are epoch milliseconds.
 *
 * @param committedAt when the last committed checkpoint was taken; null if there is none
 * @param checkpointIntervalMillis null in a report that eventd 0.1 wrote
 * @param streamTime the minimum of the partitions' stream times; null until every partition has one
 * @param sources empty in a report that eventd 0.1 wrote, as is {@code metrics}
 * @param streams one for each table, lookup, join and sequence
 * @param backfills those that are unfinished
 * @param laggingMetrics the metrics whose output is behind, each with the time by which it has published all its
 *     windows; null in a report that eventd 0.1 wrote
 * @param firstWindowStarts by metric name, the least window start that it publishes, if earlier windows may lack
 *     events; null in a report that eventd 0.1 wrote
 */
public record PipelineStatus(
        @JsonProperty("pipeline") String pipeline,
        @JsonProperty("at") long observedAt,
        @JsonProperty("committedAt") @Nullable Long committedAt,
        @JsonProperty("checkpointInterval") @Nullable Long checkpointIntervalMillis,
        @JsonProperty("clock") @Nullable Long streamTime,
        @JsonProperty("counts") EventCounters counters,

        @JsonProperty("sources") @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<SourceStatus> sources,

        @JsonProperty("partitions") List<PartitionStatus> partitions,

        @JsonProperty("streams") @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<StreamStatus> streams,

        @JsonProperty("metrics") @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<MetricStatus> metrics,

        @JsonProperty("backfills") @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<BackfillStatus> backfills,

        @JsonProperty("firstWindows") @Nullable Map<String, Long> firstWindowStarts,
        @JsonProperty("laggingMetrics") @Nullable Map<String, Long> laggingMetrics,
        @JsonProperty("redis") RedisStatus redis,

        @JsonProperty("targets") @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<TargetStatus> targets,

        @JsonProperty("warnings") List<String> warnings) {
    public static final Duration MIN_OVERDUE_CHECKPOINT_AGE = Duration.ofSeconds(15);

    /** An input partition. {@code lag} counts offsets, so it includes transaction markers. */
    public record PartitionStatus(
            @JsonProperty("topic") String topic,
            @JsonProperty("partition") int partition,
            @JsonProperty("unread") long lag,
            @JsonProperty("clock") @Nullable Long streamTime,
            @JsonProperty("idle") boolean idle) {

        public String formatName() {
            return topic + "/" + partition;
        }

        static PartitionStatus of(
                TopicPartition input, @Nullable CheckpointProgress progress, long startOffset, long endOffset) {
            Optional<PartitionPosition> position = Optional.ofNullable(progress).stream()
                    .flatMap(committed -> committed.partitions().stream())
                    .filter(candidate ->
                            candidate.topic().equals(input.topic()) && candidate.partition() == input.partition())
                    .findFirst();
            long nextOffset = Math.max(
                    startOffset, position.map(PartitionPosition::nextOffset).orElse(startOffset));
            return new PartitionStatus(
                    input.topic(),
                    input.partition(),
                    Math.max(0, endOffset - nextOffset),
                    position.map(committed -> toNullableTime(committed.streamTime()))
                            .orElse(null),
                    position.map(PartitionPosition::idle).orElse(false));
        }
    }

    /** If Redis cannot be read, {@code lag} is null and {@code error} holds the reason. */
    public record RedisStatus(
            @JsonProperty("lag") @Nullable Long lag,
            @JsonProperty("closedThrough") @Nullable Long watermark,
            @JsonProperty("fault") @Nullable String error) {}

    public static PipelineStatus of(
            String pipelineName, KafkaStatus kafka, RedisStatus redis, List<String> additionalWarnings) {
        List<String> warnings = new ArrayList<>();
        kafka.missingInputTopics().forEach(topic -> warnings.add("the input topic " + topic + " does not exist"));
        warnings.addAll(additionalWarnings);
        CheckpointProgress progress = kafka.committedProgress();
        if (progress != null) {
            warnings.addAll(progress.describeWaits());
        }
        PipelineStatus status = new PipelineStatus(
                pipelineName,
                kafka.observedAt(),
                progress == null ? null : progress.writtenAtMillis(),
                kafka.checkpointInterval().millis(),
                progress == null ? null : toNullableTime(progress.streamTime()),
                progress == null ? EventCounters.ZERO : progress.counters(),
                kafka.epoch().sources().stream()
                        .map(source -> SourceStatus.of(source, kafka))
                        .toList(),
                kafka.inputPartitions(),
                List.of(),
                List.of(),
                BackfillStatus.listUnfinished(kafka.epoch(), progress),
                kafka.epoch().findFirstWindowStarts(),
                progress == null ? Map.of() : progress.laggingMetrics(),
                redis,
                kafka.targets(),
                warnings);
        PipelinePlan plan = kafka.createCurrentPlan();
        PlanProgress planProgress = new PlanProgress(
                kafka.epoch(), PipelinePlan.of(kafka.epoch()), progress == null ? List.of() : progress.inputs());
        return status.withStreamsAndMetrics(
                plan.keyedOperators().stream()
                        .map(operator -> StreamStatus.of(operator, status, planProgress))
                        .toList(),
                plan.metrics().stream()
                        .map(node -> status.createMetricStatus(node, progress, planProgress))
                        .toList());
    }

    private MetricStatus createMetricStatus(
            MetricNode node, @Nullable CheckpointProgress progress, PlanProgress planProgress) {
        return new MetricStatus(
                node.metric().name(),
                node.input().sources().stream().map(SourceNode::name).toList(),
                progress == null
                        ? null
                        : progress.metricWatermarks().get(node.metric().name()),
                WatermarkBlocker.find(this, node.input(), planProgress));
    }

    private PipelineStatus withStreamsAndMetrics(List<StreamStatus> streamStatuses, List<MetricStatus> metricStatuses) {
        return new PipelineStatus(
                pipeline,
                observedAt,
                committedAt,
                checkpointIntervalMillis,
                streamTime,
                counters,
                sources,
                partitions,
                streamStatuses,
                metricStatuses,
                backfills,
                firstWindowStarts,
                laggingMetrics,
                redis,
                targets,
                warnings);
    }

    public boolean hasRecentCheckpoint() {
        CheckpointInterval interval = checkpointIntervalMillis == null
                ? CheckpointInterval.DEFAULT
                : new CheckpointInterval(checkpointIntervalMillis);
        return committedAt != null
                && observedAt - committedAt < interval.computeMaxAgeMillis(MIN_OVERDUE_CHECKPOINT_AGE);
    }

    /** Returns what holds back the slowest source or, if there are keyed operators, the slowest metric. */
    public WatermarkBlocker findWatermarkBlocker() {
        return streams.isEmpty()
                ? WatermarkBlocker.find(this, sources)
                : Collections.min(
                                metrics,
                                Comparator.comparing(MetricStatus::watermark, Comparator.nullsFirst(Long::compare)))
                        .blocker();
    }

    static @Nullable Long toNullableTime(long streamTime) {
        return streamTime == CheckpointProgress.MIN_TIME ? null : streamTime;
    }
}
