package io.eventd.audit.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.eventd.core.http.EndpointClient;
import io.eventd.embedded.Ports;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** Forwards requests to a search server, and responds to some bulk requests as an overloaded one does. */
final class ThrottlingProxy implements AutoCloseable {
    /** The number of bulk requests that are yet to get status 429. */
    final AtomicInteger throttledRequests = new AtomicInteger();

    /** The number of bulk requests in which only the first half of the items is yet to be forwarded. */
    final AtomicInteger partlyThrottledRequests = new AtomicInteger();

    volatile int maxRequestBytes = Integer.MAX_VALUE;

    private final EndpointClient upstream;
    private final HttpServer server;

    ThrottlingProxy(EndpointClient upstream) throws IOException {
        this.upstream = upstream;
        server = HttpServer.create(Ports.toLoopbackAddress(0), 0, "/", this::handleRequest);
        server.start();
    }

    String getUrl() {
        return "http://" + Ports.LOOPBACK + ":" + server.getAddress().getPort();
    }

    private void handleRequest(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().toString();
        byte[] bytes = exchange.getRequestBody().readAllBytes();
        String body = new String(bytes, UTF_8);
        boolean isBulk = path.contains("/_bulk");
        if (bytes.length > maxRequestBytes) {
            sendResponse(exchange, 413, "{}");
        } else if (isBulk && decrementIfPositive(throttledRequests)) {
            sendResponse(exchange, 429, "{\"error\": {\"type\": \"circuit_breaking_exception\"}}");
        } else if (isBulk && body.lines().count() > 2 && decrementIfPositive(partlyThrottledRequests)) {
            List<String> lines = body.lines().toList();
            int itemCount = lines.size() / 2;
            JsonNode response = upstream.sendJson(
                            "POST", path, String.join("\n", lines.subList(0, itemCount / 2 * 2)) + "\n")
                    .body();
            ArrayNode items = (ArrayNode) response.path("items");
            while (items.size() < itemCount) {
                items.addObject()
                        .putObject("index")
                        .put("status", 429)
                        .putObject("error")
                        .put("type", "rejected_execution_exception");
            }
            sendResponse(exchange, 200, response.toString());
        } else {
            EndpointClient.Response response = upstream.sendJson(exchange.getRequestMethod(), path, body);
            sendResponse(exchange, response.status(), response.body().toString());
        }
    }

    private static boolean decrementIfPositive(AtomicInteger counter) {
        return counter.getAndUpdate(count -> Math.max(0, count - 1)) > 0;
    }

    private static void sendResponse(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
