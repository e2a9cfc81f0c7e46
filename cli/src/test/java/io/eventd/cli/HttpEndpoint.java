package io.eventd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.embedded.Ports;
import io.eventd.testing.Waits;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.regex.Pattern;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A client for an HTTP server on loopback. */
record HttpEndpoint(int port) {
    static HttpEndpoint onFreePort() {
        return new HttpEndpoint(Ports.allocateFreePort());
    }

    /** Ignores exceptions, because a server may not be listening yet. */
    static ConditionFactory createServerWait() {
        return Waits.createWait()
                .atMost(Installation.TIMEOUT)
                .pollInterval(Duration.ofMillis(500))
                .ignoreExceptions();
    }

    /** Throws unless the response has a success status. */
    String get(String path) throws IOException {
        try (InputStream body = URI.create("http://" + Ports.LOOPBACK + ":" + port + path)
                .toURL()
                .openStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }

    JsonNode getJson(String path) throws IOException {
        return JsonMapper.shared().readTree(get(path));
    }

    /** Returns the value of the first Prometheus sample whose line starts with {@code prefix}. */
    double getMetric(String prefix) throws IOException {
        return Pattern.compile("(?m)^" + Pattern.quote(prefix) + "\\S* (\\S+)$")
                .matcher(get("/metrics"))
                .results()
                .mapToDouble(sample -> Double.parseDouble(sample.group(1)))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public String toString() {
        return Integer.toString(port);
    }
}
