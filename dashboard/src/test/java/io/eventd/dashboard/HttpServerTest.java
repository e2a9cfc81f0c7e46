package io.eventd.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.dashboard.monitor.Monitor;
import io.eventd.dashboard.monitor.ServiceRole;
import io.eventd.embedded.Ports;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import org.junit.jupiter.api.Test;

class HttpServerTest {
    @Test
    void servesOnlyMetricsAndHealthWithoutDashboard() throws Exception {
        try (Monitor monitor = new Monitor(ServiceRole.TASK_MANAGER);
                HttpServer server = HttpServer.startMonitoring(Ports.LOOPBACK, 0, monitor)) {
            HttpResponse<String> metrics = sendRequest(server, "GET", "/metrics");
            assertThat(metrics.body()).contains("eventd_healthy 1");
            assertThat(metrics.headers().firstValue("Content-Type").orElseThrow())
                    .contains("text/plain", "version=0.0.4");
            assertThat(sendRequest(server, "GET", "/healthz").body()).isEqualTo("ok\n");
            for (String method : List.of("GET", "HEAD", "OPTIONS", "POST")) {
                assertThat(sendRequest(server, method, "/healthz").statusCode())
                        .as(method)
                        .isEqualTo(200);
            }
            for (String path : List.of("/", "/api/status", "/page/main.js", "/metrics/")) {
                HttpResponse<String> response = sendRequest(server, "GET", path);
                assertThat(response.statusCode()).as(path).isEqualTo(404);
                assertThat(response.body()).contains("/metrics and /healthz");
            }
        }
    }

    @Test
    void reportsUnhealthyServiceWithStatus503() throws Exception {
        try (Monitor monitor = new Monitor(ServiceRole.PROJECTOR);
                HttpServer server = HttpServer.startMonitoring(Ports.LOOPBACK, 0, monitor)) {
            HttpResponse<String> response = sendRequest(server, "GET", "/healthz");
            assertThat(response.statusCode()).isEqualTo(503);
            assertThat(response.body()).isEqualTo("starting\n");
        }
    }

    @Test
    void namesOptionWhenPortIsInUse() {
        try (Monitor monitor = new Monitor(ServiceRole.TASK_MANAGER);
                HttpServer server = HttpServer.startMonitoring(Ports.LOOPBACK, 0, monitor)) {
            assertThatThrownBy(() -> HttpServer.startMonitoring(Ports.LOOPBACK, server.port(), monitor))
                    .isInstanceOf(FatalException.class)
                    .hasMessageContainingAll(":" + server.port(), "--metrics-port");
        }
    }

    private static HttpResponse<String> sendRequest(HttpServer server, String method, String path) throws Exception {
        URI uri = URI.create("http://" + Ports.LOOPBACK + ":" + server.port() + path);
        return DashboardFixture.HTTP.send(
                HttpRequest.newBuilder(uri)
                        .method(method, BodyPublishers.noBody())
                        .build(),
                BodyHandlers.ofString());
    }
}
