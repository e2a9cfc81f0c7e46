package io.eventd.aggregator.source;

import io.eventd.core.OutageLogger;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.engine.watermark.PartitionStreamTime;
import io.eventd.kafka.KafkaFutures;
import io.eventd.kafka.TopicAdmin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists the partitions of the input topics and resolves the start offset of each. Its calls block. */
final class PartitionDiscoverer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionDiscoverer.class);

    private final Admin admin;
    private final Map<SourceConfig, OutageLogger> outageLoggerBySource = new LinkedHashMap<>();
    private final List<PartitionPosition> initialPositions;

    PartitionDiscoverer(Admin admin, List<SourceConfig> sources, List<PartitionPosition> initialPositions) {
        this.admin = admin;
        this.initialPositions = initialPositions;
        sources.forEach(source -> outageLoggerBySource.put(
                source,
                new OutageLogger(LOG::warn, "All input topics are available for " + source.settingPath() + ".")));
    }

    /**
     * Returns splits for the partitions not in {@code knownSplitIds}. A partition without an initial position starts at
     * its earliest offset. A source that cannot be listed delays no other, and is an error only if no split is found.
     */
    List<PartitionSplit> discoverNewSplits(Set<String> knownSplitIds) {
        List<PartitionSplit> splits = new ArrayList<>();
        RuntimeException lastFailure = null;
        for (SourceConfig source : outageLoggerBySource.keySet()) {
            try {
                splits.addAll(discoverNewSplits(source, knownSplitIds));
            } catch (KafkaException failure) {
                lastFailure = failure;
            }
        }
        if (lastFailure != null && splits.isEmpty()) {
            throw lastFailure;
        }
        return splits;
    }

    private List<PartitionSplit> discoverNewSplits(SourceConfig source, Set<String> knownSplitIds) {
        boolean addedWhileRunning =
                knownSplitIds.stream().map(PartitionSplit::parseTopic).anyMatch(source.topics()::contains);
        Map<TopicPartition, String> topicIds = new LinkedHashMap<>();
        for (TopicDescription topic : describeTopics(source, addedWhileRunning)) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                TopicPartition partition = new TopicPartition(topic.name(), index);
                if (!knownSplitIds.contains(partition.toString())) {
                    topicIds.put(partition, topic.topicId().toString());
                }
            }
        }
        Map<TopicPartition, Long> offsets = findStartOffsets(topicIds.keySet());
        Map<TopicPartition, Long> snapshotEndOffsets = source.table() == null || addedWhileRunning
                ? Map.of()
                : fetchOffsets(topicIds.keySet(), OffsetSpec.latest());
        List<PartitionSplit> splits = new ArrayList<>();
        topicIds.forEach((partition, topicId) -> {
            long offset = Objects.requireNonNull(offsets.get(partition));
            splits.add(new PartitionSplit(
                    partition.topic(),
                    partition.partition(),
                    topicId,
                    findInitialPosition(partition)
                            .map(PartitionPosition::startOffset)
                            .orElse(offset),
                    offset,
                    addedWhileRunning,
                    PartitionStreamTime.State.INITIAL,
                    0,
                    null,
                    snapshotEndOffsets.getOrDefault(partition, 0L),
                    List.of()));
        });
        return splits;
    }

    /**
     * A source's first discovery needs all its topics, because the events of a topic that joins later may be late. After it, a topic
     * that is missing or forbidden does not hide the new partitions of the others.
     */
    private List<TopicDescription> describeTopics(SourceConfig source, boolean skipsUnavailableTopics) {
        OutageLogger unavailableTopicLogger = Objects.requireNonNull(outageLoggerBySource.get(source));
        List<TopicDescription> topics = new ArrayList<>();
        Map<String, String> reasonByUnavailableTopic = new TreeMap<>();
        admin.describeTopics(source.topics(), new DescribeTopicsOptions().timeoutMs(EndOffsetCheck.TIMEOUT_MILLIS))
                .topicNameValues()
                .forEach((name, description) -> {
                    try {
                        topics.add(KafkaFutures.await(description));
                    } catch (UnknownTopicOrPartitionException missing) {
                        reasonByUnavailableTopic.put(
                                name, "no such topic; create it, or correct " + source.settingPath() + ".topics");
                    } catch (TopicAuthorizationException denied) {
                        reasonByUnavailableTopic.put(name, "not authorized");
                    }
                });
        if (reasonByUnavailableTopic.isEmpty()) {
            unavailableTopicLogger.recordSuccess();
            return topics;
        }
        unavailableTopicLogger.recordFailure(reasonByUnavailableTopic.entrySet().stream()
                .map(topic -> topic.getKey() + " (" + topic.getValue() + ")")
                .collect(Collectors.joining(", ", "Cannot read the input topic ", ". Waiting for it.")));
        return skipsUnavailableTopics ? topics : List.of();
    }

    private Optional<PartitionPosition> findInitialPosition(TopicPartition partition) {
        return initialPositions.stream()
                .filter(position ->
                        position.topic().equals(partition.topic()) && position.partition() == partition.partition())
                .findFirst();
    }

    private Map<TopicPartition, Long> findStartOffsets(Set<TopicPartition> partitions) {
        Map<TopicPartition, Long> offsets = fetchOffsets(partitions, OffsetSpec.earliest());
        initialPositions.forEach(position ->
                offsets.replace(new TopicPartition(position.topic(), position.partition()), position.nextOffset()));
        return offsets;
    }

    private Map<TopicPartition, Long> fetchOffsets(Set<TopicPartition> partitions, OffsetSpec offsetSpec) {
        return TopicAdmin.fetchOffsets(
                admin,
                partitions,
                offsetSpec,
                new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs(EndOffsetCheck.TIMEOUT_MILLIS));
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
