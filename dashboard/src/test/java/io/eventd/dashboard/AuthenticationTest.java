package io.eventd.dashboard;

import static io.eventd.testing.Waits.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.dashboard.monitor.Monitor;
import io.eventd.dashboard.monitor.ServiceRole;
import io.eventd.embedded.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AuthenticationTest {
    private static final String OK = "HTTP/1.1 200";

    @Test
    void requiresTokenForNonLoopbackAddress() {
        assertThatThrownBy(() -> new BindConfig("0.0.0.0", 0, null)).hasMessageContaining("EVENTD_TOKEN");
    }

    @Test
    void servesOnlyLoopbackHostNamesWithoutToken() throws IOException {
        try (Monitor monitor = new Monitor(ServiceRole.DASHBOARD);
                Dashboard dashboard = Dashboard.start(new BindConfig(Ports.LOOPBACK, 0, null), monitor)) {
            assertThat(sendRequest(dashboard, "GET /", "Host: localhost:1"))
                    .startsWith(OK)
                    .contains("default-src 'none'");
            assertThat(sendRequest(dashboard, "GET /lib/preact.js", "Host: [::1]"))
                    .startsWith(OK);
            assertThat(sendRequest(dashboard, "GET /", "Host: 127.0.0.1.example.com"))
                    .startsWith("HTTP/1.1 403")
                    .doesNotContain("<html");
            assertThat(sendRequest(dashboard, "POST /api/metrics", "Host: localhost"))
                    .startsWith("HTTP/1.1 405");
            assertThat(sendRequest(dashboard, "GET /api/metrics", "Host: localhost"))
                    .startsWith("HTTP/1.1 503");
        }
    }

    @Test
    void acceptsTokenAsBearerOrAsQueryParameterThatSetsCookie() throws IOException {
        try (Monitor monitor = new Monitor(ServiceRole.DASHBOARD);
                Dashboard dashboard = Dashboard.start(new BindConfig(Ports.LOOPBACK, 0, "sesame"), monitor)) {
            String host = "Host: wall.example.com";
            for (String path :
                    new String[] {"/api/session", "/api/dead-letters/list", "/metrics", "/api/stream", "/api/metrics"
                    }) {
                assertThat(sendRequest(dashboard, "GET " + path, host))
                        .startsWith("HTTP/1.1 401")
                        .contains("token is required", "signed-out");
            }
            assertThat(sendRequest(dashboard, "GET /healthz", host))
                    .startsWith("HTTP/1.1 503")
                    .contains("starting");
            assertThat(sendRequest(dashboard, "GET /metrics", host, "Authorization: Bearer other"))
                    .startsWith("HTTP/1.1 401");
            assertThat(sendRequest(dashboard, "GET /metrics", host, "Authorization: Bearer sesame"))
                    .startsWith(OK);
            String redirect = sendRequest(dashboard, "GET /?token=sesame", host);
            assertThat(redirect).startsWith("HTTP/1.1 302").contains("HttpOnly").doesNotContain("sesame");
            assertThat(sendRequest(
                            dashboard, "GET /metrics", host, redirect.replaceAll("(?s).*Set-(Cookie: [^;]*).*", "$1")))
                    .startsWith(OK);
        }
    }

    @Test
    void signsInByFormOrByLinkWithPlusInToken() throws Exception {
        try (Monitor monitor = new Monitor(ServiceRole.DASHBOARD);
                Dashboard dashboard = Dashboard.start(new BindConfig(Ports.LOOPBACK, 0, "a+b/c="), monitor)) {
            String host = "Host: localhost";
            assertThat(sendRequest(dashboard, "GET /", host)).startsWith(OK);
            for (String token : List.of("a+b/c=", "a%2Bb%2Fc%3D")) {
                assertThat(sendRequest(dashboard, "GET /?token=" + token, host)).contains("Set-Cookie");
            }
            assertThat(sendRequest(dashboard, "GET /?token=old%", host))
                    .startsWith("HTTP/1.1 302")
                    .doesNotContain("Set-Cookie");

            assertThat(postSession(dashboard, "{\"token\":\"old\"}").statusCode())
                    .isEqualTo(401);
            assertThat(postSession(dashboard, "token=a").statusCode()).isEqualTo(400);
            String cookie = "Cookie: "
                    + postSession(dashboard, "{\"token\":\"a+b/c=\"}")
                            .headers()
                            .firstValue("Set-Cookie")
                            .orElseThrow()
                            .split(";", 2)[0];
            String hostAndPort = "Host: " + URI.create(dashboard.url()).getAuthority();
            assertThat(sendRequest(dashboard, "GET /api/session", hostAndPort, cookie))
                    .contains("\"tokenRequired\":true");
            assertThat(sendRequest(dashboard, "DELETE /api/session", hostAndPort, cookie))
                    .contains(" 204 ", "Expires=Thu, 01 Jan 1970");
        }
    }

    @Test
    void namesNoAddressInHealthResponse() throws IOException {
        int closedPort = Ports.allocateFreePort();
        try (Monitor monitor = new Monitor(ServiceRole.DASHBOARD);
                Dashboard dashboard = Dashboard.start(new BindConfig(Ports.LOOPBACK, 0, "sesame"), monitor)) {
            dashboard.attachPipeline(
                    PipelineFile.parse(
                            "{name: p, redis: {uri: 'redis://127.0.0.1:" + closedPort
                                    + "'}, source: {topics: [t]}, metrics: {m: {values: {n: count(*)}}}}",
                            "p.yaml",
                            Map.of()),
                    StoredResultsFixture.NONE_RESOLVED);
            waitUntilAsserted(() -> assertThat(sendRequest(dashboard, "GET /healthz", "Host: localhost"))
                    .endsWith("\r\n\r\nRedis cannot be read\n"));
        }
    }

    private static HttpResponse<Void> postSession(Dashboard dashboard, String body) throws Exception {
        return DashboardFixture.HTTP.send(
                HttpRequest.newBuilder(URI.create(dashboard.url() + "api/session"))
                        .POST(HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.discarding());
    }

    /** Uses a socket, since Java's HTTP client does not allow setting the Host header. */
    private static String sendRequest(Dashboard dashboard, String request, String... headers) throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(dashboard.url()).getPort())) {
            String text = request + " HTTP/1.1\r\n" + String.join("\r\n", headers) + "\r\nConnection: close\r\n\r\n";
            socket.getOutputStream().write(text.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
