package io.eventd.dashboard;

import static io.eventd.dashboard.DashboardFixture.MINUTE;
import static io.eventd.dashboard.DashboardFixture.T0;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.dashboard.query.JsonMappers;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

@ExtendWith(DashboardFixture.Resolver.class)
class ApiTest {
    private static final String FIRST_WINDOW = "from=" + T0 + "&to=" + (T0 + 1);

    private final DashboardFixture fixture;

    ApiTest(DashboardFixture fixture) {
        this.fixture = fixture;
    }

    @Test
    void returnsNoResultsForEmptyNewestWindow() throws Exception {
        JsonNode page = fixture.getJson("api/metrics/sales");
        assertThat(page.at("/window/start").asLong()).isGreaterThanOrEqualTo(T0 + 3 * MINUTE);
        assertThat(page.path("results")).isEmpty();
    }

    @Test
    void returnsLastWindowOfIdleInputBeyondStoredWatermark() {
        waitUntilAsserted(() -> assertThat(fetchAllGroups("fixes")).containsExactly("last"));
    }

    @Test
    void paginatesEachResultOnceInEitherOrder() throws Exception {
        for (int limit = 1; limit <= 6; limit++) {
            assertThat(fetchAllGroups("sales?from=2023-11-14T23:30Z&limit=" + limit))
                    .containsExactly("=1+1", "ann", "bob", "cy", "bob");
            assertThat(fetchAllGroups("sales?order=newest&limit=" + limit))
                    .containsExactly("bob", "=1+1", "ann", "bob", "cy");
        }
        assertThat(fetchAllGroups("visits?group=bob")).containsExactly("bob", "bob");
    }

    @Test
    void ranksByValueAndPreservesDecimalPrecision() throws Exception {
        assertThat(fetchAllGroups("sales?top=3&by=total&" + FIRST_WINDOW)).containsExactly("ann", "bob", "cy");
        assertThat(fixture.sendGet("api/metrics/sales?group=ann&" + FIRST_WINDOW)
                        .body())
                .contains("\"total\":12345678901234567890.3}");
        assertThat(fixture.getJson("api/metrics/best?top=2&" + FIRST_WINDOW)
                        .at("/results/0/payload/top")
                        .findValuesAsString("dimensionValue"))
                .containsExactly("ann", "bob");
    }

    @Test
    void escapesFormulasInCsv() throws Exception {
        var csv = fixture.sendGet("api/metrics/sales?format=csv&limit=2&" + FIRST_WINDOW);
        assertThat(csv.body().lines())
                .containsExactly(
                        "windowStart,windowEnd,who,closed,corrected,events,n,total",
                        "2023-11-14T23:30:00Z,2023-11-14T23:31:00Z,'=1+1,true,false,1,1,-7",
                        "2023-11-14T23:30:00Z,2023-11-14T23:31:00Z,ann,true,false,2,2,12345678901234567890.3");
        String next = csv.headers().firstValue("Link").orElseThrow().replaceAll("<|>.*", "");
        assertThat(fixture.sendGet("api/metrics/sales" + next).body()).contains(",bob,", ",cy,");
    }

    @ParameterizedTest
    @CsvSource({
        "sales?limit=0,limit",
        "sales?limit=1001,limit",
        "sales?limit=1&limit=2,limit",
        "sales?from=soon,from",
        "sales?from=5&to=5,to",
        "sales?top=x,top",
        "sales?top=1&by=nn,by",
        "sales?top=1&group=a,top",
        "sales?grop=a,grop",
        "sales?page=!,page",
        "sales?format=xml,format",
        "ticks?from=0,from"
    })
    void rejectsInvalidParameterByName(String request, String name) throws Exception {
        var response = fixture.sendGet("api/metrics/" + request);
        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).contains("The parameter " + name + " ");
    }

    @Test
    void listsMetricsAndSuggestsNameForUnknownMetric() throws Exception {
        assertThat(fixture.getJson("api/metrics").at("/metrics/2/shape").asString())
                .isEqualTo("sessions");
        var response = fixture.sendGet("api/metrics/sale");
        assertThat(response.statusCode()).isEqualTo(404);
        assertThat(response.body()).contains("sales");
    }

    @Test
    void marksResultCorrectedAfterLateEvent() {
        for (int events = 1; events <= 2; events++) {
            fixture.sendEvent("fix", 0, "ann", "1");
            int sent = events;
            waitUntilAsserted(() -> assertThat(
                            fixture.sendGet("api/metrics/fixes?" + FIRST_WINDOW).body())
                    .contains("\"corrected\":true", "\"n\":" + sent));
        }
    }

    @Test
    void updatesTopNOfLargeWindowWhenValuesChange() {
        for (int groupIndex = 0; groupIndex < 1500; groupIndex++) {
            fixture.sendEvent("crowd", 1, "g" + groupIndex, Integer.toString(groupIndex));
        }
        awaitTopGroups("g1499", "g1498");
        fixture.sendEvent("crowd", 1, "g3", "5000");
        awaitTopGroups("g3", "g1499");
        // More entries decrease than the top-N buffer holds.
        for (int groupIndex = 1000; groupIndex < 1500; groupIndex++) {
            fixture.sendEvent("crowd", 1, "g" + groupIndex, "-9000");
        }
        awaitTopGroups("g3", "g999");
    }

    @Test
    @Timeout(120)
    void streamsFullSnapshotThenOnlyChanges() throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(fixture.dashboard.url() + "api/stream"))
                .build();
        try (Stream<String> lines =
                DashboardFixture.HTTP.send(request, BodyHandlers.ofLines()).body()) {
            Iterator<JsonNode> data = lines.filter(line -> line.startsWith("data: "))
                    .map(line -> JsonMappers.EXACT.readTree(line.substring(6)))
                    .iterator();
            List<String> metricNames = new ArrayList<>();
            for (JsonNode event = data.next(); !event.has("state"); event = data.next()) {
                metricNames.add(event.path("metric").asString(""));
            }
            assertThat(metricNames).containsSubsequence("sales", "best", "visits", "fixes", "crowd", "ticks", "wall");
            fixture.sendEvent("tick", 0, "", "0");
            JsonNode event = data.next();
            while (!event.path("metric").asString("").equals("ticks")) {
                assertThat(event.has("zone")).as("the definitions come once").isFalse();
                event = data.next();
            }
            assertThat(event.at("/rows/0/payload/n").asInt()).isEqualTo(1);
        }
    }

    @Test
    void usesDocumentedJsonFieldNames() throws Exception {
        JsonNode definitions = fixture.getJson("api/metrics");
        assertThat(definitions.propertyNames()).containsExactlyInAnyOrder("pipeline", "zone", "metrics");
        assertThat(definitions.at("/metrics/1")).isEqualTo(JsonMappers.EXACT.readTree("""
                {"name": "best", "where": "kind = 'sale'", "by": ["who"],
                 "window": {"kind": "Fixed", "sizeMillis": 60000, "slideMillis": 60000, "offsetMillis": 0},
                 "values": [{"name": "total", "expression": "sum(x)"}], "having": null,
                 "top": {"n": 3, "by": "total", "per": []}, "live": false, "latenessMillis": 3600000,
                 "ttl": "PT1H", "keep": ["WINDOWS"], "shape": "windows", "since": null}"""));
        JsonNode page = fixture.getJson("api/metrics/sales?" + FIRST_WINDOW);
        assertThat(page.propertyNames())
                .containsExactlyInAnyOrder("metric", "closedThrough", "window", "results", "next");
        assertThat(page.at("/results/0").propertyNames())
                .containsExactlyInAnyOrder(
                        "metric",
                        "dimension",
                        "dimensionValue",
                        "windowStart",
                        "windowEnd",
                        "closed",
                        "corrected",
                        "generation",
                        "events",
                        "payload");
        assertThat(fixture.getJson("api/status").propertyNames())
                .containsExactlyInAnyOrder("at", "state", "cause", "problem", "status", "holdUp", "waitsFor");
    }

    @Test
    void exportsInputAndProjectorLagToPrometheus() {
        waitUntilAsserted(() -> assertThat(fixture.sendGet("metrics").body())
                .contains(
                        "eventd_input_lag_records{partition=\"0\",pipeline=\"shop\",topic=\"events\"} 0.0",
                        "eventd_events_total{outcome=\"filtered\",pipeline=\"shop\"} 1.0",
                        "eventd_repairs_total{pipeline=\"shop\"} 0.0")
                .containsPattern("eventd_projector_lag_records\\{pipeline=\"shop\"} \\d"));
    }

    @Test
    void servesStatusHealthAndMetrics() {
        waitUntilAsserted(() -> {
            JsonNode status = fixture.getJson("api/status");
            assertThat(status.path("state").asString()).isEqualTo("live");
            assertThat(status.at("/status/counts/filtered").asLong()).isEqualTo(1);
            assertThat(fixture.sendGet("healthz").body()).isEqualTo("ok\n");
            assertThat(fixture.sendGet("metrics").body()).contains("eventd_dashboard_viewers");
        });
    }

    @Test
    void pagesThroughFilteredDeadLettersAndReturnsWholeEvent() throws Exception {
        int malformedCount = 2100;
        String longEvent = "{" + "x".repeat(1000);
        fixture.sendEvent(longEvent);
        fixture.sendEvent("sale", 4, "ann", "\"N/A\"");
        IntStream.range(1, malformedCount).forEach(index -> fixture.sendEvent("{" + index));
        waitUntilAsserted(
                () -> assertThat(fixture.getJson("api/dead-letters/list").path("reasons"))
                        .hasToString("{\"bad-value\":1,\"malformed\":2100}"));

        fixture.resolvedEvents.addAll(List.of("{1999", longEvent));
        JsonNode page = fixture.getJson("api/dead-letters/list?reason=malformed&offset=99&limit=4");
        assertThat(page.path("total").asInt()).isEqualTo(malformedCount);
        assertThat(page.findValuesAsString("excerpt")).containsExactly("{2000", "{1999", "{1998", "{1997");
        assertThat(page.findValuesAsString("resolved")).containsExactly("false", "true", "false", "false");
        JsonNode oldest = fixture.getJson("api/dead-letters/list?reason=malformed&before=1")
                .at("/deadLetters/0");
        JsonNode whole = fixture.getJson("api/dead-letters/" + oldest.path("id").asString());
        assertThat(whole.path("value").asString()).isEqualTo(longEvent);
        assertThat(whole.path("resolved").asBoolean()).isTrue();
        assertThat(whole.path("offset")).isEqualTo(oldest.path("offset"));
        assertThat(fixture.getJson("api/dead-letters/list?metric=sales&reason=bad-value")
                        .path("deadLetters"))
                .hasSize(1);
        assertThat(fixture.getJson("api/dead-letters/list?metric=fixes&reason=bad-value")
                        .path("deadLetters"))
                .isEmpty();
        assertThat(fixture.sendGet("api/dead-letters/0-99999").statusCode()).isEqualTo(404);
    }

    @Test
    void servesPipelineGraphWithRateAndLag() {
        waitUntilAsserted(() -> {
            JsonNode graph = fixture.getJson("api/pipeline");
            assertThat(graph.at("/nodes/0/id").asString()).isEqualTo("source:source");
            assertThat(graph.at("/nodes/0/rate").isNumber()).isTrue();
            assertThat(graph.at("/nodes/0/lag").asLong()).isZero();
            assertThat(graph.path("edges").toString()).contains("\"from\":\"metric:sales\",\"to\":\"target:redis\"");
        });
    }

    private void awaitTopGroups(String... expectedGroups) {
        waitUntilAsserted(
                () -> assertThat(fetchAllGroups("crowd?top=2&order=newest")).containsExactly(expectedGroups));
    }

    private List<String> fetchAllGroups(String request) throws Exception {
        List<String> groups = new ArrayList<>();
        JsonNode page = fixture.getJson("api/metrics/" + request);
        while (true) {
            page.path("results")
                    .forEach(row -> groups.add(row.path("dimensionValue").asString()));
            if (page.required("next").isNull()) {
                return groups;
            }
            page = fixture.getJson(
                    "api/metrics/" + request + "&page=" + page.path("next").asString());
        }
    }
}
