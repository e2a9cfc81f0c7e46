package io.eventd.chaos.cluster;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.eventd.chaos.workload.BinaryEvents;
import io.eventd.embedded.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;

/** A schema registry on loopback, which serves the schemas of the built-in workload. */
public final class SchemaRegistryStub implements AutoCloseable {
    private static final Pattern SCHEMA_PATH = Pattern.compile("/schemas/ids/(\\d{1,9})");

    private final HttpServer server;
    private final AtomicInteger failedRequestCount = new AtomicInteger();
    private volatile boolean available = true;

    public SchemaRegistryStub() {
        try {
            server = HttpServer.create(
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", this::handleRequest);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.start();
    }

    public String getUrl() {
        return "http://" + Ports.LOOPBACK + ":" + server.getAddress().getPort();
    }

    /** Answers every request with a server error until {@link #endOutage}. */
    public void startOutage() {
        failedRequestCount.set(0);
        available = false;
    }

    public void endOutage() {
        available = true;
    }

    /** Returns the number of requests during the last outage. */
    public int getFailedRequestCount() {
        return failedRequestCount.get();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void handleRequest(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        Matcher schemaPath = SCHEMA_PATH.matcher(path);
        Optional<BinaryEvents.RegisteredSchema> schema = schemaPath.matches()
                ? BinaryEvents.findSchema(Integer.parseInt(schemaPath.group(1)))
                : Optional.empty();
        if (!available) {
            failedRequestCount.incrementAndGet();
            sendJson(exchange, 500, Map.of("error_code", 50001, "message", "Error in the backend data store"));
        } else if (schema.isPresent()) {
            sendJson(exchange, 200, schema.get());
        } else if (path.equals("/subjects")) {
            sendJson(exchange, 200, List.of("chaos-refunds-value", "chaos-shipments-value"));
        } else {
            sendJson(exchange, 404, Map.of("error_code", 40403, "message", "Schema not found"));
        }
    }

    private static void sendJson(HttpExchange exchange, int status, Object body) throws IOException {
        byte[] json = JsonMapper.shared().writeValueAsBytes(body);
        try (exchange) {
            exchange.sendResponseHeaders(status, json.length);
            exchange.getResponseBody().write(json);
        }
    }
}
