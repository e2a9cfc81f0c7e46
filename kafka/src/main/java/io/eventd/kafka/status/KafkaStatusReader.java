package io.eventd.kafka.status;

import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.JournalState;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TargetGroups;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import io.eventd.kafka.status.PipelineStatus.PartitionStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads a {@link KafkaStatus}, once or repeatedly. Not thread-safe. */
public final class KafkaStatusReader implements AutoCloseable {
    private final Pipeline pipeline;
    private final JournalReader journal;
    private final TopicReader topicReader;
    private final TargetGroups targetGroups;
    private @Nullable DefinitionHistory definitions;

    private KafkaStatusReader(Pipeline pipeline) {
        this.pipeline = pipeline;
        KafkaClientFactory clients = KafkaClientFactory.of(pipeline);
        journal = JournalReader.open(clients, pipeline);
        topicReader = TopicReader.open(clients);
        targetGroups = new TargetGroups(pipeline);
    }

    public static KafkaStatusReader open(Pipeline pipeline) {
        return new KafkaStatusReader(pipeline);
    }

    /** Covers the input topics of the running job, which an upgrade may have changed since the file was read. */
    public KafkaStatus readStatus() {
        return readStatusOf(epoch -> PipelinePlan.of(epoch).inputTopics());
    }

    /** Covers {@code inputTopics}, whether or not the running job reads them. */
    public KafkaStatus readStatus(List<String> inputTopics) {
        return readStatusOf(epoch -> inputTopics);
    }

    /** Returns the definitions as of the last status, or those of the pipeline file if the journal had none. */
    public DefinitionHistory getDefinitions() {
        return Objects.requireNonNullElseGet(definitions, () -> DefinitionHistory.createInitial(pipeline));
    }

    /** This reader's own consumer, for other reads on the same thread. It is closed with this reader. */
    public TopicReader topicReader() {
        return topicReader;
    }

    private KafkaStatus readStatusOf(Function<DefinitionEpoch, List<String>> inputTopics) {
        JournalState state = journal.poll();
        definitions = state.getDefinitions();
        DefinitionEpoch epoch = getDefinitions().currentEpoch();
        CheckpointProgress progress = state.getCommittedProgress();
        long observedAt = System.currentTimeMillis();

        List<TopicPartition> partitions = new ArrayList<>();
        List<String> missingTopics = new ArrayList<>();
        for (String topic : inputTopics.apply(epoch)) {
            if (!partitions.addAll(topicReader.listPartitions(topic))) {
                missingTopics.add(topic);
            }
        }
        Map<TopicPartition, Long> startOffsets = topicReader.fetchStartOffsets(partitions);
        Map<TopicPartition, Long> endOffsets = topicReader.fetchEndOffsets(partitions, EndOffsetMode.HIGH_WATERMARK);
        List<PartitionStatus> inputPartitions = partitions.stream()
                .map(partition -> PartitionStatus.of(
                        partition,
                        progress,
                        startOffsets.getOrDefault(partition, 0L),
                        endOffsets.getOrDefault(partition, 0L)))
                .toList();
        ResultTopicOffsets resultOffsets =
                ResultTopicOffsets.fetch(pipeline, topicReader, EndOffsetMode.LAST_STABLE_OFFSET);
        return new KafkaStatus(
                observedAt,
                epoch,
                progress,
                Optional.ofNullable(state.getCommitMarker(0))
                        .map(CommitMarker::checkpointInterval)
                        .orElseGet(() -> CheckpointInterval.of(pipeline.flink())),
                CommitMarker.sumOutboxReplayCounts(
                        IntStream.range(0, CommitMarker.KEY_GROUP_COUNT), state::getCommitMarker),
                inputPartitions,
                missingTopics,
                resultOffsets,
                pipeline.targets().stream()
                        .map(target -> TargetStatus.of(target, targetGroups.fetchOffsets(target), resultOffsets))
                        .toList());
    }

    @Override
    public void close() {
        try (journal;
                targetGroups) {
            topicReader.close();
        }
    }
}
