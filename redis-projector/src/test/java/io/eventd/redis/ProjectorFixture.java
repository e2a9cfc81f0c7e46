package io.eventd.redis;

import static io.eventd.testing.Waits.createWait;
import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.JournalEntry;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.ResultHeaders;
import io.eventd.core.result.RetentionPolicy;
import io.eventd.core.stored.JournalCodec;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.RedisChannels;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import io.eventd.redis.store.StoredOffsets;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.api.sync.RedisPubSubCommands;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** A uniquely named pipeline on the shared test broker, with its own Redis server. */
final class ProjectorFixture implements AutoCloseable {
    static final long T0 = 1_700_004_600_000L;
    static final long MINUTE = 60_000;
    static final String METRICS = """
              m: {by: [user], window: {size: 1m}, values: {n: count(*)}}
              both: {by: [user], window: {size: 1m}, keep: [windows, latest], values: {n: count(*)}}
              now: {by: [user], window: {size: 1m}, keep: [latest], values: {n: count(*)}}
              all: {by: [user], values: {n: count(*)}}
            """;

    private static final AtomicInteger NAMES = new AtomicInteger();

    final String name = "p" + NAMES.incrementAndGet();
    final RedisKeys keys = new RedisKeys(name);
    final RedisChannels channels = new RedisChannels(name, 0, false);
    final RedisServer server;
    final Pipeline pipeline;
    final Admin admin;

    final RedisConnectionProvider connection;
    private final KafkaProducer<byte[], byte[]> producer;
    private final List<AutoCloseable> resources = new ArrayList<>();

    private static final class Shared {
        static final KafkaBroker BROKER = KafkaBroker.start(createTempDirectory(), ServiceProfile.TEMPORARY);
    }

    ProjectorFixture(String metrics, String... redisOptions) {
        this(Shared.BROKER, metrics, redisOptions);
    }

    ProjectorFixture(KafkaBroker broker, String metrics, String... redisOptions) {
        server = RedisServer.start(createTempDirectory(), ServiceProfile.TEMPORARY, redisOptions);
        pipeline = createPipeline(name, broker.getBootstrapServers(), server.getUri(), metrics);
        TopicAdmin.createOrUpdateTopics(pipeline);
        connection = new RedisConnectionProvider(pipeline);
        admin = KafkaClientFactory.of(pipeline).createAdmin();
        producer = KafkaClientFactory.of(pipeline).createProducer();
    }

    static Pipeline createPipeline(String name, String bootstrap, String uri, String metrics) {
        String yaml = """
                name: %s
                kafka: {bootstrap: "%s"}
                redis: {uri: "%s"}
                source: {topics: [events], time: {field: t, out-of-order: 10s}}
                metrics:
                %s""".formatted(name, bootstrap, uri, metrics);
        return PipelineFile.parse(yaml, "test.yaml", Map.of());
    }

    static Path createTempDirectory() {
        try {
            return Files.createTempDirectory(Files.createDirectories(Path.of("target", "services")), "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A closed result of the window that starts {@code minute} minutes after T0. */
    static MetricRecord createResult(String metric, int minute, String group, long events) {
        long start = T0 + minute * MINUTE;
        return new MetricRecord(metric, "user", group, start, start + MINUTE, true, 1, events, createPayload(events));
    }

    static MetricRecord createTotal(String group, long events) {
        return new MetricRecord("all", "user", group, null, null, false, 1, events, createPayload(events));
    }

    static MetricRecord toRetraction(MetricRecord record) {
        return new MetricRecord(
                record.metric(),
                record.dimension(),
                record.dimensionValue(),
                record.windowStart(),
                record.windowEnd(),
                record.closed(),
                record.generation(),
                record.events(),
                null);
    }

    static String createPayload(long events) {
        return "{\"n\":" + events + "}";
    }

    Pipeline withMetrics(String metrics) {
        return createPipeline(name, pipeline.kafka().bootstrap(), server.getUri(), metrics);
    }

    RedisProjector startProjector() {
        return register(RedisProjector.start(pipeline));
    }

    ResultReader openReader() {
        return register(ResultReader.open(pipeline));
    }

    <T extends AutoCloseable> T register(T resource) {
        resources.add(0, resource);
        return resource;
    }

    RedisCommands<String, String> redis() {
        return connection.commands();
    }

    String readStoredValue(MetricRecord record) {
        return redis().get(getResultKey(record));
    }

    String getResultKey(MetricRecord record) {
        return keys.resultKey(record.metric(), getNamespace(record), record.dimensionValue());
    }

    private static ResultNamespace getNamespace(MetricRecord record) {
        return record.isTrailing() ? ResultNamespace.CURRENT : ResultNamespace.ofWindow(record.windowStart());
    }

    void awaitStored(MetricRecord... records) {
        for (MetricRecord record : records) {
            createWait().ignoreExceptions().until(() -> record.payload().equals(readStoredValue(record)));
        }
    }

    ProducerRecord<byte[], byte[]> toProducerRecord(MetricRecord record, long timestamp) {
        String topic = record.windowStart() == null ? pipeline.totalsTopic() : pipeline.metricsTopic();
        return new ProducerRecord<>(topic, null, timestamp, encodeKey(record), record.toJson());
    }

    static byte[] encodeKey(MetricRecord record) {
        return (record.metric() + ":" + getNamespace(record) + ":" + record.dimensionValue()).getBytes(UTF_8);
    }

    void sendWithHeaders(long checkpointId, RetentionPolicy policy, boolean correction, MetricRecord... records) {
        sendWithHeaders(checkpointId, ResultHeaders.encode(policy, correction, 0), records);
    }

    void sendWithHeaders(long checkpointId, Map<String, byte[]> headers, MetricRecord... records) {
        List<ProducerRecord<byte[], byte[]>> producerRecords = new ArrayList<>();
        for (MetricRecord record : records) {
            ProducerRecord<byte[], byte[]> producerRecord = toProducerRecord(record, System.currentTimeMillis());
            producerRecord
                    .headers()
                    .add(
                            CommitMarker.CHECKPOINT_HEADER,
                            Long.toString(checkpointId).getBytes(UTF_8));
            headers.forEach(producerRecord.headers()::add);
            producerRecords.add(producerRecord);
        }
        sendRaw(producerRecords);
    }

    /** Sends records without headers. */
    void send(MetricRecord... records) {
        sendAt(System.currentTimeMillis(), records);
    }

    void sendAt(long timestamp, MetricRecord... records) {
        sendRaw(List.of(records).stream()
                .map(record -> toProducerRecord(record, timestamp))
                .toList());
    }

    void sendToFirstPartition(long timestamp, byte[] value) {
        sendRaw(List.of(new ProducerRecord<>(pipeline.metricsTopic(), 0, timestamp, null, value)));
    }

    void writeJournal(JournalEntry... entries) {
        sendRaw(List.of(entries).stream()
                .map(entry -> new ProducerRecord<>(
                        pipeline.journalTopic(),
                        entry.journalPartition(),
                        entry.key().getBytes(UTF_8),
                        JournalCodec.encode(entry)))
                .toList());
    }

    void sendRaw(List<ProducerRecord<byte[], byte[]>> records) {
        var futures = records.stream().map(producer::send).toList();
        producer.flush();
        waitUntilAsserted(() -> {
            for (var future : futures) {
                future.get();
            }
        });
    }

    KafkaProducer<byte[], byte[]> createTransactionalProducer() {
        var properties = KafkaClientFactory.of(pipeline).createProducerProperties();
        properties.put("transactional.id", name);
        var transactional = register(KafkaClientFactory.of(pipeline).createProducer(properties));
        transactional.initTransactions();
        return transactional;
    }

    Map<TopicPartition, Long> fetchEndOffsets() {
        var topics = TopicAdmin.describeTopics(admin, List.of(pipeline.metricsTopic(), pipeline.totalsTopic()));
        return TopicAdmin.fetchHighWatermarks(admin, TopicAdmin.listPartitions(topics.values()));
    }

    void awaitCaughtUp() {
        waitUntil(() -> StoredOffsets.read(connection, keys).getAppliedOffsets().equals(fetchEndOffsets()));
    }

    /** Returns a list that collects the records published on the results channel from now on. */
    List<MetricRecord> subscribe() {
        return subscribeOn(server, commands -> commands.subscribe(channels.resultsChannel()));
    }

    List<MetricRecord> subscribeOn(RedisServer target, Consumer<RedisPubSubCommands<String, String>> subscribe) {
        List<MetricRecord> received = new CopyOnWriteArrayList<>();
        var subscriber = register(RedisClient.create(target.getUri())).connectPubSub();
        subscriber.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(String channel, String message) {
                received.add(MetricRecord.parse(message.getBytes(UTF_8)));
            }

            @Override
            public void message(String pattern, String channel, String message) {
                message(channel, message);
            }
        });
        subscribe.accept(subscriber.sync());
        return received;
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable resource : resources) {
            resource.close();
        }
        producer.close(Duration.ZERO);
        admin.close(Duration.ZERO);
        connection.close();
        server.close();
    }
}
