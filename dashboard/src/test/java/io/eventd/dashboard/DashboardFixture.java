package io.eventd.dashboard;

import static io.eventd.testing.Waits.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.aggregator.launch.LocalAggregator;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.dashboard.monitor.Monitor;
import io.eventd.dashboard.monitor.ServiceRole;
import io.eventd.dashboard.query.JsonMappers;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.Ports;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.eventd.engine.InputMode;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.redis.RedisProjector;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import tools.jackson.databind.JsonNode;

/**
 * A running pipeline and dashboard shared by all tests. Each test has its own metrics, selected by {@code kind}.
 * {@link ApiTest} counts all dead letters, so it must run before {@link BrowserTest}, as it does in alphabetical order.
 */
final class DashboardFixture implements AutoCloseable {
    static final long T0 = 1_700_004_600_000L;
    static final long MINUTE = 60_000;
    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final RedisServer redis;
    final Pipeline pipeline;
    final Dashboard dashboard;
    final Set<String> resolvedEvents = ConcurrentHashMap.newKeySet();
    private final KafkaProducer<byte[], byte[]> producer;
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();

    static final class Resolver implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == DashboardFixture.class;
        }

        @Override
        public DashboardFixture resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .computeIfAbsent(DashboardFixture.class);
        }
    }

    DashboardFixture() throws IOException {
        Path directory = Files.createTempDirectory(Path.of("target"), "shop").toAbsolutePath();
        KafkaBroker broker = registerResource(KafkaBroker.start(directory.resolve("kafka"), ServiceProfile.TEMPORARY));
        redis = registerResource(RedisServer.start(directory.resolve("redis"), ServiceProfile.TEMPORARY));
        pipeline = PipelineFile.parse(
                formatPipelineFile(broker.getBootstrapServers(), redis.getUri()), "shop.yaml", Map.of());
        TopicAdmin.createInputTopics(pipeline, 1);
        producer = registerResource(KafkaClientFactory.of(pipeline).createProducer());
        sendEvent("sale", 0, "ann", "0.1");
        sendEvent("sale", 0, "ann", "12345678901234567890.2");
        sendEvent("sale", 0, "bob", "5");
        sendEvent("sale", 0, "=1+1", "-7");
        sendEvent("sale", 0, "cy", "5");
        sendEvent("sale", 2, "bob", "9");
        sendEvent("other", 4, "", "0");
        sendEvent("fix", 4, "last", "0");
        registerResource(LocalAggregator.start(pipeline, directory.resolve("data"), InputMode.STREAM));
        registerResource(RedisProjector.start(pipeline));
        dashboard = registerResource(Dashboard.start(
                new BindConfig(Ports.LOOPBACK, 0, null), registerResource(new Monitor(ServiceRole.DASHBOARD))));
        dashboard.attachPipeline(
                pipeline, () -> deadLetter -> resolvedEvents.contains(String.valueOf(deadLetter.value())));
        awaitInitialWindowsClosed();
    }

    private static String formatPipelineFile(String bootstrapServers, String redisUri) {
        return """
            name: shop
            kafka: {bootstrap: "%s"}
            redis: {uri: "%s"}
            flink: {parallelism.default: 1}
            source: {topics: [events], time: {field: t, out-of-order: 0s, lateness: 1h}}
            metrics:
              sales: {where: kind = 'sale', by: [who], window: {size: 1m}, ttl: 1h, values: {n: count(*), total: sum(x)}}
              best: {where: kind = 'sale', by: [who], window: {size: 1m}, ttl: 1h, values: {total: sum(x)}, top: {n: 3, by: total}}
              visits: {where: kind = 'sale', by: [who], window: {gap: 10s}, ttl: 1h, values: {n: count(*)}}
              fixes: {where: kind = 'fix', by: [who], window: {size: 1m}, ttl: 1h, values: {n: count(*)}}
              crowd: {where: kind = 'crowd', by: [who], window: {size: 1m}, emit: live, ttl: 1h, values: {total: sum(x)}}
              ticks: {where: kind = 'tick', values: {n: count(*)}}
              wall: {where: kind = 'wall', by: [who], values: {total: sum(x)}}
            """.formatted(bootstrapServers, redisUri);
    }

    void awaitInitialWindowsClosed() {
        waitUntil(() -> getJson("api/metrics/sales").path("closedThrough").asLong(0) >= T0 + 4 * MINUTE);
    }

    void sendEvent(String kind, int minute, String who, String x) {
        sendEvent("{\"kind\":\"%s\",\"t\":%d,\"who\":%s,\"x\":%s}"
                .formatted(kind, T0 + minute * MINUTE, JsonMappers.EXACT.writeValueAsString(who), x));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Tests wait for the event's effect.
    void sendEvent(String event) {
        producer.send(new ProducerRecord<>("events", event.getBytes(UTF_8)));
    }

    HttpResponse<String> sendGet(String path) throws IOException, InterruptedException {
        return HTTP.send(
                HttpRequest.newBuilder(URI.create(dashboard.url() + path)).build(), BodyHandlers.ofString());
    }

    JsonNode getJson(String path) throws IOException, InterruptedException {
        return JsonMappers.EXACT.readTree(sendGet(path).body());
    }

    private <T extends AutoCloseable> T registerResource(T resource) {
        resources.push(resource);
        return resource;
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable resource : resources) {
            resource.close();
        }
    }
}
