package io.eventd.aggregator.source;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.BackfillScope;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.ServiceProfile;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import io.eventd.engine.watermark.BackfillSourceProgress;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.KafkaFutures;
import io.eventd.kafka.TopicAdmin;
import io.eventd.testing.Waits;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A source reader with backfills, on a real broker. Each topic has one partition. */
class BackfillReaderTest {
    private static final long BACKFILL_ID = 1;

    @TempDir
    static Path directory;

    private static KafkaBroker broker;

    private final List<Long> liveOffsets = new ArrayList<>();
    private final List<Long> backfillOffsets = new ArrayList<>();
    private final ReaderOutput<SourceElement> output =
            createProxy(ReaderOutput.class, arguments -> collectElement((SourceElement) arguments[0]));
    private Pipeline pipeline;
    private JobSpec job;
    private SourceReader<SourceElement, PartitionSplit> reader;
    private AssignedPartitions partitions;

    @BeforeAll
    static void startBroker() {
        broker = KafkaBroker.start(directory, ServiceProfile.TEMPORARY);
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @AfterEach
    void closeReader() throws Exception {
        reader.close();
    }

    @Test
    void readsItsRangeOnceAcrossRestoreWhileLiveInputContinues() throws Exception {
        // The range takes several polls.
        createTopic("events", "", 6000);
        startReader(new OffsetRange("events", 0, 100, 5900), false);
        pollUntil(() -> !backfillOffsets.isEmpty());
        List<PartitionSplit> splits = reader.snapshotState(1);
        assertThat(getProgress().unreadRanges())
                .containsExactly(new OffsetRange("events", 0, backfillOffsets.getLast() + 1, 5900));

        reader.close();
        openReader(splits);
        pollUntil(() -> getProgress().read());

        assertThat(backfillOffsets).isEqualTo(listOffsets(100, 5900));
        assertThat(liveOffsets).isEqualTo(listOffsets(5900, 6000));
    }

    @Test
    void tableReceivesEveryRecordOnceAndInOrder() {
        createTopic("table", ", key: id", 5000);
        startReader(new OffsetRange("table", 0, 0, 4000), false);

        pollUntil(() -> getProgress().read());

        assertThat(backfillOffsets).isEqualTo(listOffsets(0, 5000));
    }

    @Test
    void liveInputWithoutStateFollowsTheBackfill() {
        createTopic("fresh", "", 3000);
        startReader(new OffsetRange("fresh", 0, 0, 2900), true);

        pollUntil(() -> !liveOffsets.isEmpty());

        assertThat(backfillOffsets).isEqualTo(listOffsets(0, 2900));
    }

    @Test
    void deletedInputFailsOnlyTheBackfill() {
        createTopic("deleted", "", 100);
        try (Admin admin = KafkaClientFactory.of(pipeline).createAdmin()) {
            KafkaFutures.await(
                    admin.deleteRecords(Map.of(new TopicPartition("deleted", 0), RecordsToDelete.beforeOffset(10)))
                            .all());
        }
        startReader(new OffsetRange("deleted", 0, 0, 90), false);

        pollUntil(() -> getProgress().failed() && liveOffsets.size() == 10);

        assertThat(getProgress().read()).isFalse();
        assertThat(backfillOffsets).isEmpty();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A record that is lost shows in the offsets.
    private void createTopic(String topic, String sourceSettings, int recordCount) {
        pipeline = PipelineFile.parse(
                """
                name: p
                kafka: {bootstrap: "%s"}
                source: {topics: [%s]%s}
                metrics: {m: {values: {n: count(*)}}}
                """.formatted(broker.getBootstrapServers(), topic, sourceSettings), "test.yaml", Map.of());
        TopicAdmin.createInputTopics(pipeline, 1);
        try (KafkaProducer<byte[], byte[]> producer =
                KafkaClientFactory.of(pipeline).createProducer()) {
            for (int count = 0; count < recordCount; count++) {
                producer.send(new ProducerRecord<>(topic, new byte[1]));
            }
        }
    }

    private void startReader(OffsetRange range, boolean withoutState) {
        Backfill backfill = new Backfill(BACKFILL_ID, List.of(range), 0, withoutState, List.of());
        MetricVersion version = DefinitionHistory.createInitial(pipeline)
                .currentEpoch()
                .metricVersions()
                .getFirst()
                .withBackfill(backfill, BackfillScope.ALL);
        DefinitionEpoch epoch =
                DefinitionEpoch.createWithoutState(BACKFILL_ID, List.of(), pipeline, List.of(version), List.of());
        job = new JobSpec(
                pipeline, new DefinitionHistory(0, Map.of("m", 1), List.of(epoch), Map.of(), false), InputMode.STREAM);
        CheckpointProgress.PartitionPosition cutover =
                new CheckpointProgress.PartitionPosition(range.topic(), 0, 0, range.endOffset(), MIN_TIME, false);
        try (PartitionDiscoverer discoverer = new PartitionDiscoverer(
                KafkaClientFactory.of(pipeline).createAdmin(), pipeline.sources(), List.of(cutover))) {
            openReader(discoverer.discoverNewSplits(Set.of()));
        }
    }

    private void openReader(List<PartitionSplit> splits) {
        SourceReaderMetricGroup metrics = UnregisteredMetricsGroup.createSourceReaderMetricGroup();
        reader = new KafkaEventSource(job).createReader(createProxy(SourceReaderContext.class, arguments -> metrics));
        reader.addSplits(splits);
    }

    /** The backfill's instance of a table also receives the live records that follow its own. */
    private Object collectElement(SourceElement element) {
        if (element instanceof AssignedPartitions assigned) {
            partitions = assigned;
        } else if (element instanceof SourceElement.RecordBatch batch) {
            List<Long> offsets =
                    batch.records().stream().map(ConsumerRecord::offset).toList();
            if (batch.route() instanceof SourceElement.RecordRoute.Live(Set<Long> unreadBackfillIds)) {
                liveOffsets.addAll(offsets);
                backfillOffsets.addAll(
                        job.plan().sources().getFirst().isTable() && unreadBackfillIds.isEmpty() ? offsets : List.of());
            } else {
                backfillOffsets.addAll(offsets);
            }
        }
        return element;
    }

    private void pollUntil(BooleanSupplier condition) {
        Waits.createWait().pollInterval(Duration.ofMillis(2)).pollInSameThread().until(() -> {
            reader.handleSourceEvents(new StreamTimeSyncRequest(1, StreamTimesBySource.EMPTY));
            reader.pollNext(output);
            return condition.getAsBoolean();
        });
    }

    private BackfillSourceProgress getProgress() {
        return partitions.createProgress(1).backfills().getFirst();
    }

    private static List<Long> listOffsets(long startOffset, long endOffset) {
        return LongStream.range(startOffset, endOffset).boxed().toList();
    }

    @SuppressWarnings("unchecked") // The proxy implements the type, whatever its type arguments.
    private static <T> T createProxy(Class<? super T> type, Function<Object[], Object> anyMethod) {
        return (T) Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> anyMethod.apply(arguments));
    }
}
