package io.eventd.chaos.upgrade;

import static io.eventd.chaos.upgrade.PipelineAssertions.assertAuditPasses;
import static io.eventd.chaos.upgrade.PipelineAssertions.awaitCommittedRecords;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.aggregator.deploy.ClusterDescriptor;
import io.eventd.aggregator.launch.LocalAggregator;
import io.eventd.aggregator.restore.SnapshotHandle;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.audit.report.AuditReport;
import io.eventd.chaos.upgrade.FixtureRedis.RedisKey;
import io.eventd.chaos.upgrade.FixtureTopics.KafkaRecord;
import io.eventd.core.FatalException;
import io.eventd.core.Limits;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.embedded.Ports;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.eventd.engine.InputMode;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.redis.RedisProjector;
import io.eventd.redis.client.ResultReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Resumes from what the released build stored, and compares the output with what that build produced from the same
 * state. A failure here means that users would lose state in an upgrade: fix the code, never the fixture.
 */
class FixtureTest {
    private static final int CHECKPOINTED_ORDER_COUNT = 1240;
    private static final int TOTAL_ORDER_COUNT = 1302 + 2 * Limits.MAX_OUTLIER_RUN_LENGTH;
    private static final String BACKFILL_GENERATION = "\"generation\":3";

    @TempDir
    Path dataDirectory;

    /** Only the digest in {@code releases.json} tells that the file is superseded, so the job is not downgraded. */
    @Test
    void resumesFromCheckpointWithSupersededPipelineFile() throws IOException {
        Fixture fixture = new Fixture("orders");
        Path stateDirectory = fixture.copyDataDirectory(dataDirectory);

        assertResumesOrders(fixture, Fixture.readPipeline("orders", "superseded.yaml"), stateDirectory);

        assertThat(readFileDigest(stateDirectory)).isEqualTo(readFileDigest(Fixture.resolve("orders/data/aggregator")));
    }

    @Test
    void resumesFromSavepointAtHigherParallelism() throws IOException {
        Fixture fixture = new Fixture("orders");
        Path stateDirectory = fixture.copyDataDirectory(dataDirectory);
        FileUtils.deleteDirectory(stateDirectory.resolve("checkpoints").toFile());
        Pipeline pipeline = fixture.getPipeline()
                .withFlink(Map.of("parallelism.default", "2", "execution.checkpointing.interval", "200ms"));

        assertResumesOrders(fixture, pipeline, stateDirectory);
    }

    @Test
    void resumesIdleCsvPipelineWithUnchangedFile() throws IOException {
        Fixture fixture = new Fixture("trades");
        Pipeline pipeline = fixture.getPipeline();
        Path stateDirectory = fixture.copyDataDirectory(dataDirectory);
        fixture.getRedis().replaceKeys(fixture.readRedisKeys("redis"));
        DefinitionHistory definitions = readDefinitions(pipeline);
        fixture.getTopics().append(fixture.readRecords("next-input"));

        try (var _ = LocalAggregator.start(pipeline, stateDirectory, InputMode.STREAM);
                var _ = RedisProjector.start(pipeline)) {
            AuditReport report = assertAuditPasses(pipeline, 15);

            assertThat(report.recordsRead()).isEqualTo(15);
            assertThat(report.unverifiableCounts()).isEmpty();
        }
        assertThat(readDefinitions(pipeline)).isEqualTo(definitions);
        assertThat(readFileDigest(stateDirectory)).isEqualTo(readFileDigest(Fixture.resolve("trades/data/aggregator")));
    }

    @Test
    void appliesHeaderlessRecordsToEmptyRedisAndOverReleasedKeys() throws IOException {
        Fixture fixture = new Fixture("orders");
        fixture.getTopics().append(fixture.readRecords("unconfirmed-records"));
        List<RedisKey> releasedKeys = fixture.readRedisKeys("redis");
        List<RedisKey> expectedKeys = fixture.readRedisKeys("expected-redis");
        List<RedisKey> keysWithoutOffsets = expectedKeys.stream()
                .filter(key -> !key.name().equals("orders:state:offsets"))
                .toList();

        assertProjects(fixture, "a rebuild", List.of(), expectedKeys);
        assertProjects(fixture, "a catch-up", releasedKeys, expectedKeys);
        assertProjects(fixture, "a replay", keysWithoutOffsets, expectedKeys);
    }

    @Test
    void readsClusterDescriptor() {
        assertThat(ClusterDescriptor.find(new StateDirectory(Fixture.resolve("orders/data/aggregator"))))
                .get()
                .isEqualTo(new ClusterDescriptor(
                        "http://127.0.0.1:46123",
                        "67161c5edd89",
                        Map.of("state.backend.rocksdb.memory.managed", "false", "parallelism.default", "2"),
                        Map.of()));
    }

    @Test
    void reusesPortOfEmbeddedService() throws IOException {
        int port = Ports.allocateFreePort();
        String properties = Files.readString(Fixture.resolve("orders/data/redis/service.properties"));
        // The port in the fixture may be in use on this machine.
        Files.writeString(
                dataDirectory.resolve("service.properties"), properties.replaceFirst("(?<=port=)\\d+", "" + port));

        try (RedisServer redis = RedisServer.start(dataDirectory, ServiceProfile.TEMPORARY)) {
            assertThat(redis.getUri()).endsWith(":" + port);
        }
    }

    @Test
    void rejectsNewerSourceStateFormat() throws IOException {
        byte[] metadata = Files.readAllBytes(
                Fixture.resolve("orders/data/aggregator/savepoints/savepoint-3d9823-bcad47c614ca/_metadata"));
        // The serializer's version and the length precede the JSON, as one int each.
        metadata[new String(metadata, ISO_8859_1).indexOf("{\"definitions\"") - Integer.BYTES - 1] = 99;
        Files.write(dataDirectory.resolve("_metadata"), metadata);

        assertThatThrownBy(() ->
                        SnapshotHandle.ofUserOwned(StoragePath.of(dataDirectory).location()))
                .isInstanceOf(FatalException.class)
                .hasMessageContainingAll("format 99", "format 2");
    }

    private static void assertResumesOrders(Fixture fixture, Pipeline pipelineFile, Path stateDirectory)
            throws IOException {
        Pipeline pipeline = fixture.getPipeline();
        FixtureTopics topics = fixture.getTopics();
        fixture.getRedis().replaceKeys(fixture.readRedisKeys("redis"));
        DefinitionHistory definitions = readDefinitions(pipeline);
        List<KafkaRecord> committedOutput = topics.readOutput();
        List<KafkaRecord> unconfirmedOutput = fixture.readRecords("unconfirmed-records").stream()
                .filter(record -> !record.topic().equals(pipeline.journalTopic()))
                .toList();
        List<KafkaRecord> releasedOutput = concat(committedOutput, unconfirmedOutput);

        try (var _ = LocalAggregator.start(pipelineFile, stateDirectory, InputMode.STREAM);
                var _ = RedisProjector.start(pipeline);
                ResultReader redis = ResultReader.open(pipeline)) {
            awaitCommittedRecords(pipeline, CHECKPOINTED_ORDER_COUNT);
            PipelineAssertions.awaitBackfills(pipeline, 0);
            assertThat(groupByKey(topics.readOutput().stream()
                            .filter(record -> !isBackfilled(record))
                            .toList()))
                    .as("the output after the outbox is replayed")
                    .containsExactlyInAnyOrderEntriesOf(groupByKey(releasedOutput));

            topics.append(repeatLastRecords(fixture.readRecords("next-input")));
            AuditReport report = assertAuditPasses(pipeline, TOTAL_ORDER_COUNT);

            assertThat(report.recordsRead()).isEqualTo(TOTAL_ORDER_COUNT);
            assertThat(report.unverifiableCounts()).isEmpty();
            Map<String, String> expectedValues =
                    findFinalValues(concat(releasedOutput, fixture.readRecords("expected-records")));
            // The released build also published this window of a live sliding metric, which is not the oldest open one.
            expectedValues.keySet().removeIf(key -> key.endsWith(" top-users:1703466000000:ORDER"));
            Map<String, String> finalValues = findFinalValues(topics.readOutput());
            assertBackfillReplacedOldDefinition(finalValues, expectedValues);
            Stream.of(finalValues, expectedValues)
                    .forEach(values -> values.keySet().removeIf(FixtureTest::isResized));
            assertThat(finalValues)
                    .as("the output after the open windows have closed")
                    .containsExactlyInAnyOrderEntriesOf(expectedValues);
            assertThat(redis.readLastRebuildTime()).isEmpty();
        }
        List<DefinitionEpoch> epochs = readDefinitions(pipeline).epochs();
        assertThat(epochs.subList(0, epochs.size() - 1)).isEqualTo(definitions.epochs());
    }

    /** The old definition of the metric {@code resized} has an open window, so the metric is backfilled. */
    private static void assertBackfillReplacedOldDefinition(
            Map<String, String> finalValues, Map<String, String> releasedValues) {
        Map<String, String> backfilled = new TreeMap<>(finalValues);
        backfilled.keySet().removeIf(key -> !isResized(key));
        assertThat(backfilled.values()).allMatch(value -> value.contains(BACKFILL_GENERATION));
        assertThat(releasedValues.entrySet())
                .filteredOn(
                        entry -> isResized(entry.getKey()) && entry.getValue().contains("\"generation\":2"))
                .isNotEmpty()
                .allMatch(entry -> backfilled.containsKey(entry.getKey()));
    }

    private static boolean isResized(String partitionAndKey) {
        return partitionAndKey.contains(" resized:");
    }

    private static boolean isBackfilled(KafkaRecord record) {
        return String.valueOf(record.value()).contains(BACKFILL_GENERATION);
    }

    /**
     * The last event of each partition is weeks ahead, to close all windows. Alone it is an outlier, so this appends enough
     * copies to advance the stream time. They change no result, because {@code dedupe} drops them.
     */
    private static List<KafkaRecord> repeatLastRecords(List<KafkaRecord> records) {
        Map<Integer, KafkaRecord> lastByPartition = new TreeMap<>();
        records.forEach(record -> lastByPartition.put(record.partition(), record));
        List<KafkaRecord> extended = new ArrayList<>(records);
        for (KafkaRecord last : lastByPartition.values()) {
            for (int copy = 1; copy <= Limits.MAX_OUTLIER_RUN_LENGTH; copy++) {
                extended.add(new KafkaRecord(
                        last.topic(),
                        last.partition(),
                        last.offset() + copy,
                        last.timestamp(),
                        last.headers(),
                        last.key(),
                        last.value()));
            }
        }
        return extended;
    }

    private static void assertProjects(
            Fixture fixture, String scenario, List<RedisKey> initialKeys, List<RedisKey> expectedKeys) {
        fixture.getRedis().replaceKeys(initialKeys);
        try (var _ = RedisProjector.start(fixture.getPipeline())) {
            waitUntilAsserted(
                    () -> assertThat(selectComparableKeys(fixture.getRedis().readKeys()))
                            .as("the keys after %s", scenario)
                            .containsExactlyInAnyOrderEntriesOf(selectComparableKeys(expectedKeys)));
        }
    }

    /** Returns the public keys except the status, and the offsets, which show that all records have been applied. */
    private static Map<String, Object> selectComparableKeys(List<RedisKey> keys) {
        Map<String, Object> selected = new TreeMap<>();
        for (RedisKey key : keys) {
            if (key.name().matches("orders:(metrics:.*|index:.*|closed-through)")) {
                selected.put(key.name(), key);
            } else if (key.name().equals("orders:state:offsets")) {
                selected.putAll(new TreeMap<>(key.content()).subMap("next:", "next;"));
            }
        }
        return selected;
    }

    /** Returns the checkpoint header and value of each record, in order, by partition and key. */
    private static Map<String, List<String>> groupByKey(List<KafkaRecord> records) {
        Map<String, List<String>> values = new TreeMap<>();
        for (KafkaRecord record : records) {
            values.computeIfAbsent(record.topicPartition() + " " + record.key(), _ -> new ArrayList<>())
                    .add(record.headers().get(CommitMarker.CHECKPOINT_HEADER) + " " + record.value());
        }
        return values;
    }

    /**
     * Omits retracted results, since which intermediate results are published depends on checkpoint timing, and a dead
     * letter's {@code detail}, whose wording may change.
     */
    private static Map<String, String> findFinalValues(List<KafkaRecord> records) {
        Map<String, String> values = new HashMap<>();
        records.forEach(record -> values.put(record.topicPartition() + " " + record.key(), record.value()));
        values.values()
                .removeIf(value ->
                        JsonMapper.shared().readTree(value).path("payload").isNull());
        values.replaceAll((_, value) -> value.replaceFirst("\"detail\":.*?,(?=\"metrics\":)", ""));
        return values;
    }

    private static DefinitionHistory readDefinitions(Pipeline pipeline) {
        return JournalReader.read(KafkaClientFactory.of(pipeline), pipeline).getDefinitions();
    }

    private static String readFileDigest(Path stateDirectory) {
        JsonNode deploymentState = JsonMapper.shared().readTree(stateDirectory.resolve("releases.json"));
        return deploymentState.requiredAt("/current/file").asString();
    }

    private static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
