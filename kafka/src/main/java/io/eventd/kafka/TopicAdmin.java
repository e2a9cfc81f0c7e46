package io.eventd.kafka;

import io.eventd.core.FatalException;
import io.eventd.core.Limits;
import io.eventd.core.Polling;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.metric.CompiledConsumers;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.DeadLetter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates and describes a pipeline's topics. */
public final class TopicAdmin {
    /** How long the totals topic keeps at least the tombstone of a retracted trailing result. */
    public static final Duration TOMBSTONE_RETENTION = Duration.ofDays(7);

    /** Compaction of the totals topic ignores the records that are more recent than this. */
    public static final Duration TOTALS_COMPACTION_LAG = Duration.ofMinutes(10);

    private static final int RECORD_OVERHEAD_BYTES = 32 << 10;
    private static final Duration METADATA_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration METADATA_POLL_INTERVAL = Duration.ofMillis(10);

    private TopicAdmin() {}

    /**
     * Creates the pipeline's own topics if they are missing. An existing topic gets the configuration that the
     * guarantees require, such as a longer retention after {@code ttl} was increased. No limit is ever lowered.
     */
    public static void createOrUpdateTopics(Pipeline pipeline) {
        createOrUpdateTopics(pipeline, TopicSpec.listOutputTopics(pipeline));
    }

    static void createOrUpdateTopics(Pipeline pipeline, List<TopicSpec> specs) {
        withAdmin(pipeline, "create the topics of " + pipeline, admin -> {
            Map<String, TopicDescription> existing = createMissingTopics(admin, specs);
            for (TopicSpec topic : specs) {
                TopicDescription found = existing.get(topic.name());
                if (found != null) {
                    TopicConfigValidator.read(admin, found).applyRequiredConfig(admin, topic);
                }
            }
            TopicDescription journal = existing.get(pipeline.journalTopic());
            if (journal != null && journal.partitions().size() < TopicSpec.JOURNAL_PARTITIONS) {
                var newPartitions = NewPartitions.increaseTo(TopicSpec.JOURNAL_PARTITIONS);
                KafkaFutures.await(admin.createPartitions(Map.of(journal.name(), newPartitions))
                        .all());
            }
        });
    }

    /** Returns warnings about settings that can lose records, for the existing input and output topics. */
    public static List<String> findDurabilityWarnings(Pipeline pipeline) {
        List<String> names = new ArrayList<>(PipelinePlan.of(pipeline).inputTopics());
        TopicSpec.listOutputTopics(pipeline).forEach(topic -> names.add(topic.name()));
        List<String> warnings = new ArrayList<>();
        withAdmin(pipeline, "describe the topics of " + pipeline, admin -> {
            int brokerCount = ReplicationPolicy.countBrokers(admin);
            for (TopicDescription topic : describeTopics(admin, names).values()) {
                try {
                    warnings.addAll(TopicConfigValidator.read(admin, topic)
                            .findDurabilityWarnings(
                                    brokerCount,
                                    findSource(pipeline, topic.name()).orElse(null)));
                } catch (AuthorizationException denied) {
                    warnings.add("The topic " + topic.name() + " cannot be checked without the ACL DescribeConfigs.");
                }
            }
        });
        return warnings;
    }

    /** Creates the input topics that are missing. */
    public static void createInputTopics(Pipeline pipeline, int partitionCount) {
        createInputTopics(pipeline, PipelinePlan.of(pipeline).inputTopics(), partitionCount);
    }

    /** Creates those of {@code names} that are missing. */
    public static void createInputTopics(Pipeline pipeline, List<String> names, int partitionCount) {
        List<TopicSpec> topics = names.stream()
                .map(name -> new TopicSpec(name, partitionCount, Map.of(), createInputConfig(pipeline, name)))
                .toList();
        withAdmin(pipeline, "create the input topics", admin -> createMissingTopics(admin, topics));
    }

    private static Map<String, String> createInputConfig(Pipeline pipeline, String topic) {
        Map<String, String> config = new HashMap<>();
        // The topic also accepts an event above the size limit, which then becomes a dead letter.
        config.put(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Integer.toString(8 * Limits.MAX_EVENT_BYTES));
        if (findSource(pipeline, topic).map(SourceConfig::table).isPresent()) {
            // Compaction would keep the rows too, but not the earlier versions that a reprocessed lookup reads.
            config.put(TopicConfig.RETENTION_MS_CONFIG, "-1");
        }
        return config;
    }

    private static Optional<SourceConfig> findSource(Pipeline pipeline, String topic) {
        return pipeline.sources().stream()
                .filter(source -> source.topics().contains(topic))
                .findFirst();
    }

    /** Fails unless all of {@code names}, which are input topics of {@code pipeline}, exist. */
    public static void requireInputTopics(Pipeline pipeline, Collection<String> names) {
        if (names.isEmpty()) {
            return;
        }
        withAdmin(pipeline, "describe the input topics", admin -> {
            Set<String> existing = describeTopics(admin, names).keySet();
            List<String> missing =
                    names.stream().filter(name -> !existing.contains(name)).toList();
            if (!missing.isEmpty()) {
                throw new FatalException(
                        "The input topic " + String.join(", ", missing) + " does not exist on Kafka at "
                                + pipeline.kafka().bootstrap() + ". Correct source.topics, or create the topic first.");
            }
        });
    }

    /** Missing topics are omitted from the result. */
    public static Map<String, TopicDescription> describeTopics(Admin admin, Collection<String> names) {
        Map<String, TopicDescription> found = new HashMap<>();
        admin.describeTopics(names).topicNameValues().forEach((name, result) -> {
            try {
                found.put(name, KafkaFutures.await(result));
            } catch (UnknownTopicOrPartitionException missing) {
                found.remove(name);
            }
        });
        return found;
    }

    public static List<TopicPartition> listPartitions(Collection<TopicDescription> topics) {
        return topics.stream()
                .flatMap(topic -> topic.partitions().stream().map(p -> new TopicPartition(topic.name(), p.partition())))
                .toList();
    }

    /** Returns the end offset of each partition, including open transactions. */
    public static Map<TopicPartition, Long> fetchHighWatermarks(Admin admin, Collection<TopicPartition> partitions) {
        return fetchOffsets(
                admin, partitions, OffsetSpec.latest(), new ListOffsetsOptions(IsolationLevel.READ_UNCOMMITTED));
    }

    /** Returns the high watermark of each partition, with the epoch of its current leader. */
    public static Map<TopicPartition, OffsetAndMetadata> fetchLogEnds(
            Admin admin, Collection<TopicPartition> partitions, ListOffsetsOptions options) {
        Map<TopicPartition, OffsetAndMetadata> logEnds = new HashMap<>();
        listOffsets(admin, partitions, OffsetSpec.latest(), options)
                .forEach((partition, end) ->
                        logEnds.put(partition, new OffsetAndMetadata(end.offset(), end.leaderEpoch(), "")));
        return logEnds;
    }

    /** Partitions that have no offset for {@code offsetSpec} are omitted from the result. */
    public static Map<TopicPartition, Long> fetchOffsets(
            Admin admin, Collection<TopicPartition> partitions, OffsetSpec offsetSpec, ListOffsetsOptions options) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        listOffsets(admin, partitions, offsetSpec, options)
                .forEach((partition, result) -> offsets.put(partition, result.offset()));
        return offsets;
    }

    private static Map<TopicPartition, ListOffsetsResultInfo> listOffsets(
            Admin admin, Collection<TopicPartition> partitions, OffsetSpec offsetSpec, ListOffsetsOptions options) {
        Map<TopicPartition, OffsetSpec> request = new HashMap<>();
        partitions.forEach(partition -> request.put(partition, offsetSpec));
        Map<TopicPartition, ListOffsetsResultInfo> results = new HashMap<>(
                KafkaFutures.await(admin.listOffsets(request, options).all()));
        results.values().removeIf(result -> result.offset() < 0);
        return results;
    }

    /** Returns the size of a record batch that holds the largest result or dead letter. */
    static int computeMaxRecordBytes(Pipeline pipeline) {
        long maxValueBytes = CompiledConsumers.compileAllMetrics(PipelinePlan.of(pipeline)).stream()
                .mapToLong(CompiledMetric::computeMaxResultBytes)
                .reduce(DeadLetter.MAX_BYTES, Math::max);
        return Math.toIntExact(maxValueBytes + RECORD_OVERHEAD_BYTES);
    }

    /** Returns the topics that already existed. */
    private static Map<String, TopicDescription> createMissingTopics(Admin admin, List<TopicSpec> topics) {
        List<String> names = topics.stream().map(TopicSpec::name).toList();
        Map<String, TopicDescription> existing = describeTopics(admin, names);
        List<TopicSpec> missing =
                topics.stream().filter(t -> !existing.containsKey(t.name())).toList();
        if (missing.isEmpty()) {
            return existing;
        }
        Set<String> createdConcurrently = new HashSet<>();
        int brokerCount = ReplicationPolicy.countBrokers(admin);
        Map<String, NewTopic> requests = new HashMap<>();
        missing.forEach(spec -> requests.put(
                spec.name(), ReplicationPolicy.applyReplicationPolicy(admin, brokerCount, spec.toNewTopic())));
        Map<String, KafkaFuture<Void>> results =
                admin.createTopics(requests.values()).values();
        for (TopicSpec spec : missing) {
            try {
                if (TopicConfigNegotiator.awaitRejection(Objects.requireNonNull(results.get(spec.name())))
                        .isPresent()) {
                    NewTopic rejected = Objects.requireNonNull(requests.get(spec.name()));
                    NewTopic permitted = new TopicConfigNegotiator(admin, spec, rejected).negotiateTopic();
                    KafkaFutures.await(admin.createTopics(List.of(permitted)).all());
                }
            } catch (TopicExistsException e) {
                createdConcurrently.add(spec.name());
            }
        }
        Map<String, TopicDescription> all = awaitTopicMetadata(admin, names);
        all.keySet().removeIf(name -> !existing.containsKey(name) && !createdConcurrently.contains(name));
        return all;
    }

    /** The controller acknowledges a new topic before the brokers have its metadata. */
    private static Map<String, TopicDescription> awaitTopicMetadata(Admin admin, List<String> names) {
        Map<String, TopicDescription> topics = Polling.waitFor(
                        METADATA_TIMEOUT,
                        METADATA_POLL_INTERVAL,
                        () -> Optional.of(describeTopics(admin, names))
                                .filter(found -> found.keySet().containsAll(names)))
                .orElseThrow(() -> new TimeoutException(
                        "the new topics " + names + " were not visible after " + METADATA_TIMEOUT.toSeconds() + " s"));
        // Waits for the partition leaders. An idempotent producer stalls if its first batch is rejected and its second
        // is accepted.
        fetchHighWatermarks(admin, listPartitions(topics.values()));
        return topics;
    }

    private static void withAdmin(Pipeline pipeline, String action, Consumer<Admin> operation) {
        KafkaClientFactory clients = KafkaClientFactory.of(pipeline);
        try (Admin admin = clients.createAdmin()) {
            operation.accept(admin);
        } catch (KafkaException e) {
            throw clients.translateException(action, e);
        }
    }
}
