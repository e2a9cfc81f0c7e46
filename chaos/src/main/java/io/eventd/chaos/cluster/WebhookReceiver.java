package io.eventd.chaos.cluster;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.eventd.core.Digests;
import io.eventd.core.result.MetricRecord;
import io.eventd.embedded.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;

/** A webhook on loopback that fails some requests, and records the order in which it first accepted each body. */
public final class WebhookReceiver implements AutoCloseable {
    private static final int REQUESTS_PER_FAILURE = 200;
    private static final int DIGEST_BYTES = 12;

    private final HttpServer server;
    private final AtomicInteger requestCount = new AtomicInteger();
    private final Map<String, Integer> requestNumbersByDigest = new ConcurrentHashMap<>();

    /** Has only running totals and trailing results. */
    private final Map<String, Integer> minGenerationsByContent = new ConcurrentHashMap<>();

    public WebhookReceiver() {
        try {
            server = HttpServer.create(Ports.toLoopbackAddress(0), 0, "/", this::handleRequest);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.start();
    }

    public String getUrl() {
        return "http://" + Ports.LOOPBACK + ":" + server.getAddress().getPort();
    }

    /** Returns the number of the first request in which {@code body} was accepted. */
    public Optional<Integer> findRequestNumber(byte[] body) {
        return Optional.ofNullable(requestNumbersByDigest.get(digestBody(body)));
    }

    /** Returns true if a running total or a trailing result was accepted with the same payload in an earlier generation. */
    public boolean hasEarlierGeneration(MetricRecord result) {
        return minGenerationsByContent.getOrDefault(digestContent(result), Integer.MAX_VALUE) < result.generation();
    }

    private void handleRequest(HttpExchange exchange) throws IOException {
        try (exchange) {
            byte[] body = exchange.getRequestBody().readAllBytes();
            int requestNumber = requestCount.incrementAndGet();
            boolean fails = requestNumber % REQUESTS_PER_FAILURE == 0;
            if (!fails) {
                requestNumbersByDigest.putIfAbsent(digestBody(body), requestNumber);
                recordGeneration(body);
            }
            exchange.sendResponseHeaders(fails ? 503 : 204, -1);
        }
    }

    private void recordGeneration(byte[] body) {
        MetricRecord result;
        try {
            result = MetricRecord.parse(body);
        } catch (JacksonException tombstoneWithoutGeneration) {
            return;
        }
        if (result.windowStart() == null && result.payload() != null) {
            minGenerationsByContent.merge(digestContent(result), result.generation(), Math::min);
        }
    }

    private static String digestContent(MetricRecord result) {
        return Digests.digestValues(Stream.of(result.metric(), result.dimensionValue(), result.payload()));
    }

    private static String digestBody(byte[] body) {
        return Digests.digestBytes(List.of(body), DIGEST_BYTES);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
