package io.eventd.aggregator.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.aggregator.deploy.ClusterDescriptor;
import io.eventd.aggregator.deploy.FlinkClusterClient;
import io.eventd.aggregator.rest.SameOriginHandlerFactory;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.testing.Waits;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** Sends the requests that browsers send to the REST port of a running aggregator. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RestAccessTest {
    private static final String OK = "HTTP/1.1 200";
    private static final String FORBIDDEN = "HTTP/1.1 403";

    private final PipelineFixture fixture = new PipelineFixture(1, "out-of-order: 1s");
    private URI address;
    private JobID jobId;

    @BeforeAll
    void startAggregator() {
        Map<String, String> options = new HashMap<>(fixture.pipeline.flink());
        options.put(SameOriginHandlerFactory.ALLOWED_HOSTS_KEY, "jobmanager, Flink.test");
        fixture.pipeline = fixture.pipeline.withFlink(options);
        fixture.start();
        address = URI.create(ClusterDescriptor.find(new StateDirectory(fixture.dataDirectory))
                .orElseThrow()
                .address());
        try (FlinkClusterClient client = FlinkClusterClient.connect(address.toString())) {
            jobId = client.findLatestJob(fixture.name).orElseThrow().getJobId();
        }
    }

    @AfterAll
    void close() {
        fixture.close();
    }

    @Test
    void acceptsProgramsAndWebUi() throws IOException {
        for (String host : new String[] {"localhost:1", "[::1]:1", "192.0.2.1", "jobmanager:8081", "flink.test"}) {
            assertThat(sendRequest("GET /jobs", host)).as(host).startsWith(OK);
        }
        assertThat(sendRequest("GET /jobs", "localhost:1", "Sec-Fetch-Site: none"))
                .startsWith(OK)
                .containsIgnoringCase("X-Frame-Options: DENY")
                .doesNotContainIgnoringCase("Access-Control-Allow-Origin");
        assertThat(sendRequest(
                        "GET /jobs", "localhost:1", "Sec-Fetch-Site: same-origin", "Referer: http://localhost:1/"))
                .startsWith(OK);
    }

    @Test
    void rejectsDnsRebinding() throws IOException {
        for (String host : new String[] {"page.test:1", "localhost.page.test", "127.0.0.1.page.test", ""}) {
            assertThat(sendRequest("GET /jobs", host, "Sec-Fetch-Site: same-origin"))
                    .as(host)
                    .startsWith(FORBIDDEN)
                    .contains(SameOriginHandlerFactory.ALLOWED_HOSTS_KEY);
        }
    }

    @Test
    void rejectsCrossOriginRequests() throws IOException {
        String[] headers = {
            "Origin: http://page.test",
            "Origin: http://localhost:2",
            "Origin: null",
            "Referer: http://page.test/localhost:1/",
            "Sec-Fetch-Site: cross-site",
            "Sec-Fetch-Site: same-site"
        };
        String[] requests = {"GET /jobs", "GET /jobs/" + jobId + "/yarn-cancel", "POST /jobs", "DELETE /cluster"};
        for (String header : headers) {
            for (String request : requests) {
                assertThat(sendRequest(request, "localhost:1", header))
                        .as("%s with %s", request, header)
                        .startsWith(FORBIDDEN);
            }
        }
    }

    @Test
    void rejectsCancellingGetOfUnknownOrigin() throws IOException {
        for (String action : new String[] {"yarn-cancel", "yarn-stop", "yarn%2Dcancel", "yarn%252Dcancel"}) {
            String request = "GET /v1/jobs/" + jobId + "/" + action;
            assertThat(sendRequest(request, "jobmanager:8081")).as(action).startsWith(FORBIDDEN);
            assertThat(sendRequest(request, "localhost:1", "Sec-Fetch-Site: none"))
                    .as(action)
                    .startsWith(FORBIDDEN);
        }
    }

    @Test
    void addsNoHandlerToExternalCluster() {
        assertThat(new SameOriginHandlerFactory().createHandler(new Configuration(), Map.of()))
                .isEmpty();
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void cancelsJobOnlyForWebUi() throws IOException {
        fixture.send(0, PipelineFixture.createEvent(1));
        fixture.awaitRecordsRead(1);
        assertThat(fixture.aggregator.termination()).isNotDone();

        assertThat(sendRequest(
                        "GET /jobs/" + jobId + "/yarn-cancel", "jobmanager:8081", "Referer: http://jobmanager:8081/"))
                .startsWith("HTTP/1.1 202");
        Waits.waitUntil(fixture.aggregator.termination()::isDone);
    }

    /** Connects to the aggregator's loopback port, whichever name {@code hostHeader} has. */
    private String sendRequest(String methodAndPath, String hostHeader, String... headers) throws IOException {
        StringBuilder request = new StringBuilder(methodAndPath + " HTTP/1.1\r\nHost: " + hostHeader + "\r\n");
        for (String header : headers) {
            request.append(header).append("\r\n");
        }
        try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            socket.setSoTimeout((int) Waits.DEFAULT_TIMEOUT.toMillis());
            socket.getOutputStream().write((request + "Connection: close\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
