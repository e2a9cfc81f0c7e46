package io.eventd.formats.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.RetriableException;
import io.eventd.core.config.HttpSettings;
import io.eventd.core.config.RegistrySettings;
import io.eventd.core.http.EndpointClient;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Sends GET requests to a registry. It fails as {@link EndpointClient} does. Thread-safe. */
final class RegistryHttpClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int NOT_FOUND = 404;
    private static final Map<String, String> HEADERS =
            Map.of("Accept", "application/vnd.schemaregistry.v1+json, application/json");

    private final EndpointClient client;

    /** A response with status 200, or with 404 if {@code isFound} is false. A body that is not JSON is missing. */
    record Response(boolean isFound, JsonNode body) {}

    RegistryHttpClient(RegistrySettings settings) {
        Map<String, String> authorization =
                HttpSettings.createAuthorization(settings.username(), settings.password(), settings.token());
        client = new EndpointClient(new HttpSettings(settings.url(), authorization, settings.tls()), TIMEOUT);
    }

    static String encodePathSegment(String text) {
        String encoded = URLEncoder.encode(text, UTF_8).replace("+", "%20");
        return text.matches("\\.\\.?") ? encoded.replace(".", "%2E") : encoded;
    }

    Response get(String path) {
        EndpointClient.Response response = client.send("GET", path, HEADERS, new byte[0]);
        if (response.status() != 200 && response.status() != NOT_FOUND) {
            throw new RetriableException(
                    response.describeStatus("registry.url", "registry.username and password, or registry.token"));
        }
        return new Response(response.status() != NOT_FOUND, response.body());
    }
}
