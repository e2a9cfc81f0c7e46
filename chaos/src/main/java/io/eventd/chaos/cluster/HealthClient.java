package io.eventd.chaos.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.embedded.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;

/** Queries a service's {@code /healthz}. A request without a response throws {@link UncheckedIOException}. */
public final class HealthClient {
    private static final int TIMEOUT_MILLIS = 5000;

    private final int port = Ports.allocateFreePort();

    /** The HTTP status code, and the body, which is the reason if the service is unhealthy. */
    public record Response(int statusCode, String body) {}

    HealthClient() {}

    int getPort() {
        return port;
    }

    public Response fetchHealth() {
        try {
            var connection = (HttpURLConnection) URI.create("http://" + Ports.LOOPBACK + ":" + port + "/healthz")
                    .toURL()
                    .openConnection(Proxy.NO_PROXY);
            connection.setConnectTimeout(TIMEOUT_MILLIS);
            connection.setReadTimeout(TIMEOUT_MILLIS);
            int statusCode = connection.getResponseCode();
            try (InputStream body = statusCode == HttpURLConnection.HTTP_OK
                    ? connection.getInputStream()
                    : connection.getErrorStream()) {
                return new Response(statusCode, body == null ? "" : new String(body.readAllBytes(), UTF_8).strip());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
