package io.eventd.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.ResultHeaders;
import io.eventd.dashboard.deadletter.ResolutionReader;
import io.eventd.dashboard.monitor.Monitor;
import io.eventd.dashboard.monitor.ServiceRole;
import io.eventd.dashboard.query.JsonMappers;
import io.eventd.embedded.Ports;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.eventd.kafka.status.KafkaStatus;
import io.eventd.kafka.status.PipelineStatus;
import io.eventd.kafka.status.ResultTopicOffsets;
import io.eventd.redis.batch.RetentionPolicyTracker;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.store.FlowReport;
import io.eventd.redis.store.RedisChannels;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.StatusReport;
import io.eventd.redis.store.StoredOffsets;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Gatherers;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A dashboard on a Redis to which the test writes as a projector would. It needs neither Kafka nor Flink. */
final class StoredResultsFixture implements AutoCloseable {
    static final ResolutionReader NONE_RESOLVED = () -> _ -> false;

    private static final int BATCH_SIZE = 1000;

    final Pipeline pipeline;
    final RedisKeys keys;
    final RedisConnectionProvider redis;
    final Dashboard dashboard;
    final RedisServer server;
    private final Monitor monitor = new Monitor(ServiceRole.DASHBOARD);

    /** @param definitions the sources and metrics of a pipeline file */
    StoredResultsFixture(Path directory, String definitions) {
        server = RedisServer.start(directory, ServiceProfile.TEMPORARY);
        pipeline = parsePipeline(definitions);
        keys = RedisKeys.of(pipeline);
        redis = new RedisConnectionProvider(pipeline);
        dashboard = Dashboard.start(new BindConfig(Ports.LOOPBACK, 0, null), monitor);
        dashboard.attachPipeline(pipeline, NONE_RESOLVED);
    }

    Pipeline parsePipeline(String definitions) {
        return PipelineFile.parse(
                "name: p\nredis: {uri: \"" + server.getUri() + "\"}\n" + definitions, "p.yaml", Map.of());
    }

    void writeResults(boolean correction, List<MetricRecord> records) {
        writeResults(correction, System.currentTimeMillis(), records);
    }

    /** @param timestamp the Kafka timestamp of the records, from which their {@code ttl} counts */
    void writeResults(boolean correction, long timestamp, List<MetricRecord> records) {
        records.stream().gather(Gatherers.windowFixed(BATCH_SIZE)).forEachOrdered(page -> {
            WriteBatch batch = new WriteBatch(
                    keys,
                    RedisChannels.of(pipeline),
                    new RetentionPolicyTracker(pipeline.metrics()).getPolicies(),
                    WriteBatch.Kind.REPLAY);
            for (MetricRecord record : page) {
                RecordHeaders headers = new RecordHeaders();
                if (correction) {
                    headers.add(ResultHeaders.CORRECTION, "true".getBytes(UTF_8));
                }
                batch.add(new ConsumerRecord<>(
                        "results",
                        0,
                        0,
                        timestamp,
                        TimestampType.CREATE_TIME,
                        0,
                        0,
                        null,
                        record.toJson(),
                        headers,
                        Optional.empty()));
            }
            redis.awaitStatus(redis.sendBatch(RedisConnectionProvider.loadScript("apply.lua"), batch.serialize()));
        });
    }

    /** Writes {@code records} again with an old timestamp, so that their keys expire at once and stay in the indexes. */
    void expireResults(List<MetricRecord> records) {
        writeResults(false, 0, records);
    }

    void setWatermark(String metric, long millis) {
        redis.commands().hset(keys.metricWatermarksKey(), metric, Long.toString(millis));
    }

    /** Reports that {@code running} has just committed a checkpoint with 100 events, and that Redis has caught up. */
    void writeLiveReport(Pipeline running) {
        writeReport(
                running,
                new FlowReport(
                        false,
                        false,
                        Map.of(),
                        0,
                        Map.of(),
                        Map.of(running.sources().getFirst().name(), 0L)));
    }

    void writeReport(Pipeline running, FlowReport flow) {
        writeReport(running, flow, _ -> {});
    }

    /** @param statusEditor changes the JSON of the report's {@link PipelineStatus} */
    void writeReport(Pipeline running, FlowReport flow, Consumer<ObjectNode> statusEditor) {
        long now = System.currentTimeMillis();
        DefinitionHistory definitions = DefinitionHistory.createInitial(running);
        EventCounters counters = new EventCounters(100, 0, 0, 0, 0, 0, 0, 0, Map.of());
        KafkaStatus kafka = new KafkaStatus(
                now,
                definitions.currentEpoch(),
                new CheckpointProgress(1, now, List.of(), 0, Map.of(), List.of(), counters, Map.of(), List.of()),
                CheckpointInterval.DEFAULT,
                0,
                List.of(),
                List.of(),
                new ResultTopicOffsets(Map.of(), Map.of()),
                List.of());
        PipelineStatus status =
                PipelineStatus.of(running.name(), kafka, new PipelineStatus.RedisStatus(0L, null, null), List.of());
        JsonNode report = JsonMappers.EXACT.readTree(
                StatusReport.of(status, definitions, List.of(), flow).toJson());
        statusEditor.accept(report.withObjectProperty("status"));
        redis.commands().set(keys.statusKey(), report.toString());
        redis.commands().hset(keys.offsetsKey(), StoredOffsets.CAUGHT_UP_AT_FIELD, Long.toString(now / 1000));
    }

    /** Returns the whole response. It uses a socket, because {@link URI} rejects a malformed escape. */
    String sendGet(String path) throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(dashboard.url()).getPort())) {
            socket.getOutputStream().write(("GET /" + path + " HTTP/1.0\r\nHost: localhost\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    String getBody(String path) throws IOException {
        String[] headersAndBody = sendGet(path).split("\r\n\r\n", 2);
        assertThat(headersAndBody[0]).as(headersAndBody[1]).contains(" 200 OK");
        return headersAndBody[1];
    }

    JsonNode getJson(String path) throws IOException {
        return JsonMappers.EXACT.readTree(getBody(path));
    }

    @Override
    public void close() {
        dashboard.close();
        monitor.close();
        redis.close();
        server.close();
    }
}
