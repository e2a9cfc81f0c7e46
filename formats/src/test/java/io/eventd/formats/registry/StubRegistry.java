package io.eventd.formats.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** An HTTP server on loopback that sends a fixed response for each request target. */
final class StubRegistry implements AutoCloseable {
    record Response(int status, String body) {}

    final List<String> requestTargets = new CopyOnWriteArrayList<>();
    final CompletableFuture<String> firstRequest = new CompletableFuture<>();
    volatile String lastAuthorization;
    volatile Response defaultResponse = new Response(404, "{\"error_code\":40403}");

    private final Map<String, Response> responses = new ConcurrentHashMap<>();
    private final HttpServer server;

    StubRegistry() throws IOException {
        this(HttpServer.create());
    }

    StubRegistry(HttpServer server) throws IOException {
        this.server = server;
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::handleRequest);
        server.start();
    }

    int getPort() {
        return server.getAddress().getPort();
    }

    /** Single quotes in {@code json} stand for double quotes. */
    void setResponse(String target, String json) {
        responses.put(target, new Response(200, json.replace('\'', '"')));
    }

    private void handleRequest(HttpExchange exchange) throws IOException {
        try (exchange) {
            String target = exchange.getRequestURI().toString();
            Response response = responses.getOrDefault(target, defaultResponse);
            lastAuthorization = exchange.getRequestHeaders().getFirst("Authorization");
            requestTargets.add(target);
            firstRequest.complete(target);
            byte[] body = response.body().getBytes(UTF_8);
            exchange.getResponseHeaders().add("Location", "/redirected");
            // On a reused connection, this server delays each response until the client's TCP acknowledgement.
            exchange.getResponseHeaders().add("Connection", "close");
            exchange.sendResponseHeaders(response.status(), body.length);
            exchange.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
