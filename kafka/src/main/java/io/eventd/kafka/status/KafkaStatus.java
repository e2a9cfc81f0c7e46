package io.eventd.kafka.status;

import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.kafka.status.PipelineStatus.PartitionStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a pipeline's status that is read from Kafka.
 *
 * @param observedAt epoch milliseconds
 * @param epoch the running definitions, or the pipeline file's if the journal has none
 * @param committedProgress the last fully committed checkpoint, or null before the first
 * @param checkpointInterval that of the running job, or the pipeline file's if the journal does not record it
 * @param outboxReplayCount how often the aggregator has rewritten output after a restart
 * @param missingInputTopics the input topics that do not exist
 * @param resultOffsets the result topics' offsets, up to the last stable offset
 * @param targets those of the pipeline file
 */
public record KafkaStatus(
        long observedAt,
        DefinitionEpoch epoch,
        @Nullable CheckpointProgress committedProgress,
        CheckpointInterval checkpointInterval,
        long outboxReplayCount,
        List<PartitionStatus> inputPartitions,
        List<String> missingInputTopics,
        ResultTopicOffsets resultOffsets,
        List<TargetStatus> targets) {
    /** Returns the plan of the running metrics, without their draining versions. */
    public PipelinePlan createCurrentPlan() {
        return PipelinePlan.of(epoch, epoch.currentMetricVersions());
    }
}
