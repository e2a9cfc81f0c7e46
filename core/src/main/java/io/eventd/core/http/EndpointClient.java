package io.eventd.core.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.RetriableException;
import io.eventd.core.config.HttpSettings;
import io.eventd.core.config.TlsSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/**
 * Sends requests to one server, and follows no redirect. Every failure is a {@link RetriableException} whose message is a
 * clause about the server. It never quotes the URL, a header or a response, which may contain secrets. Thread-safe.
 */
public final class EndpointClient implements AutoCloseable {
    public static final int MAX_RESPONSE_BYTES = 16 << 20;

    private final HttpSettings settings;
    private final Duration timeout;
    private @Nullable HttpClient httpClient;

    /** A response of any status. A body that is not JSON is a missing node. */
    public record Response(int status, HttpHeaders headers, JsonNode body) {
        public boolean isSuccessful() {
            return status / 100 == 2;
        }

        /**
         * Describes an unexpected status.
         *
         * @param credentialSettings the settings to check if access is refused
         */
        public String describeStatus(String urlSetting, String credentialSettings) {
            if (status == 401 || status == 403) {
                return "it refuses access (HTTP " + status + "); check " + credentialSettings;
            }
            return status / 100 == 3
                    ? "it redirects (HTTP " + status + "); set " + urlSetting + " to the final address"
                    : "it responds with HTTP " + status;
        }
    }

    /** @param timeout applies to the response's headers, and again to its body */
    public EndpointClient(HttpSettings settings, Duration timeout) {
        this.settings = settings;
        this.timeout = timeout;
    }

    /** Sends a request to the URL followed by {@code path}, which is already percent-encoded. */
    public Response send(String method, String path, Map<String, String> headers, byte[] body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(settings.url() + path))
                .timeout(timeout)
                .method(
                        method,
                        body.length == 0
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofByteArray(body));
        headers.forEach(request::setHeader);
        settings.headers().forEach(request::setHeader);
        try {
            HttpResponse<InputStream> response =
                    getHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
            return new Response(response.statusCode(), response.headers(), parseJson(readBody(response.body())));
        } catch (IOException e) {
            throw new RetriableException(describeFailure(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RetriableException("the request was interrupted");
        }
    }

    /** Sends a request whose body is JSON text, or empty. */
    public Response sendJson(String method, String path, String json) {
        return send(method, path, Map.of("Content-Type", "application/json"), json.getBytes(UTF_8));
    }

    /** Created on first use, so that a store which is not mounted yet is an outage like any other. */
    private synchronized HttpClient getHttpClient() {
        if (httpClient == null) {
            HttpClient.Builder builder = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .followRedirects(HttpClient.Redirect.NEVER)
                    .connectTimeout(timeout);
            if (!settings.tls().equals(TlsSettings.DEFAULT)) {
                builder.sslContext(TlsContexts.createContext(settings.tls()));
            }
            httpClient = builder.build();
        }
        return httpClient;
    }

    /** The request's timeout ends with the response headers, so a timer closes a body that stalls. */
    private byte[] readBody(InputStream input) throws IOException {
        CompletableFuture<Boolean> completion = new CompletableFuture<>();
        var unused = completion
                .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .thenRun(() -> closeBody(input));
        try {
            byte[] body = input.readNBytes(MAX_RESPONSE_BYTES + 1);
            if (body.length > MAX_RESPONSE_BYTES) {
                throw new RetriableException("its response is larger than " + (MAX_RESPONSE_BYTES >> 20) + " MiB");
            }
            return body;
        } finally {
            completion.complete(true);
        }
    }

    private static void closeBody(InputStream input) {
        try {
            input.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JsonNode parseJson(byte[] body) {
        try {
            return JsonMapper.shared().readTree(body);
        } catch (JacksonException e) {
            return MissingNode.getInstance();
        }
    }

    private String describeFailure(IOException failure) {
        return switch (failure) {
            case HttpTimeoutException expired -> "it does not respond within " + timeout.toSeconds() + " seconds";
            case ConnectException refused -> "it is unreachable";
            case SSLException tls ->
                "the TLS connection failed: "
                        + String.valueOf(tls.getMessage())
                                .replace(URI.create(settings.url()).getHost(), "its host");
            default -> "the connection was closed before a complete HTTP response";
        };
    }

    /** Aborts the requests in flight. */
    @Override
    public synchronized void close() {
        if (httpClient != null) {
            httpClient.shutdownNow();
        }
    }
}
