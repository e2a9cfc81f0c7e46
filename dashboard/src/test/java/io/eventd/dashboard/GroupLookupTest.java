package io.eventd.dashboard;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.result.MetricRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Requests for several groups, trailing results and the current window, on results that the test writes to Redis. */
class GroupLookupTest {
    /** So long that no window ends while a test runs. */
    private static final long WINDOW_MILLIS = Duration.ofDays(1000).toMillis();

    private static StoredResultsFixture fixture;

    @BeforeAll
    static void startServices(@TempDir Path directory) {
        fixture = new StoredResultsFixture(directory, """
                source: {topics: [events]}
                metrics:
                  card: {by: [id], window: {last: 1h}, values: {n: count(*)}}
                  live: {by: [id], window: 24000h, emit: live, values: {n: count(*)}}
                  sliding: {by: [id], window: {size: 2m, slide: 1m}, emit: live, values: {n: count(*)}}
                  closed: {by: [id], window: 1m, values: {n: count(*)}}
                  latest: {by: [id], window: 1m, emit: live, keep: [latest], values: {n: count(*)}}
                  visits: {by: [id], window: {gap: 1m}, values: {n: count(*)}}
                """);
    }

    @AfterAll
    static void stopServices() {
        fixture.close();
    }

    @BeforeEach
    void writeTrailingResults() {
        fixture.redis.commands().flushall();
        writeResult("card", "a", null, 1000, 1);
        writeResult("card", "b", null, 2000, 2);
    }

    @Test
    void listsAbsentGroupsOnlyWhileAsOfTimeIsRecent() throws Exception {
        String request = "card?group=b&group=x&group=a&group=b";
        long now = System.currentTimeMillis();
        fixture.setWatermark("card", now);
        JsonNode live = getPage(request);
        assertThat(live.path("state").asString()).isEqualTo("live");
        assertThat(live.path("asOf").asLong()).isEqualTo(now);
        assertThat(live.findValuesAsString("dimensionValue")).containsExactly("b", "a");
        assertThat(live.findValuesAsString("dimension")).containsOnly("id");
        assertThat(live.at("/results/0/windowEnd").asLong()).isEqualTo(2000);
        assertThat(live.path("absent")).hasToString("[\"x\"]");

        fixture.setWatermark("card", now - 60_000);
        JsonNode stale = getPage(request);
        assertThat(stale.path("state").asString()).isEqualTo("stale");
        assertThat(stale.path("results")).hasSize(2);
        assertThat(stale.has("absent")).isFalse();

        fixture.redis.commands().del(fixture.keys.metricWatermarksKey());
        fixture.redis.commands().set(fixture.keys.watermarkKey(), Long.toString(now));
        for (JsonNode incomplete : List.of(getPage(request), getPage("card"))) {
            assertThat(incomplete.path("state").asString()).isEqualTo("incomplete");
            assertThat(incomplete.path("asOf").isNull()).isTrue();
            assertThat(incomplete.has("absent")).isFalse();
        }
    }

    @Test
    void ranksAndPaginatesTrailingResults() throws Exception {
        fixture.setWatermark("card", System.currentTimeMillis());
        assertThat(getPage("card?top=1&window=current").findValuesAsString("dimensionValue"))
                .containsExactly("b");
        JsonNode secondPage = getPage(
                "card?limit=1&page=" + getPage("card?limit=1").path("next").asString());
        assertThat(secondPage.findValuesAsString("dimensionValue")).containsExactly("b");
        assertThat(secondPage.path("state").asString()).isEqualTo("live");
    }

    @Test
    void readsGreatestNumberOfGroupsWithOneScriptCall() throws Exception {
        fixture.setWatermark("card", System.currentTimeMillis());
        String request = IntStream.range(0, 999)
                .mapToObj(index -> "&group=%064d".formatted(index))
                .collect(joining("", "card?group=a", ""));
        fixture.redis.commands().configResetstat();

        assertThat(getPage(request).path("absent")).hasSize(999);
        assertThat(fixture.redis.commands().info("commandstats")).contains("cmdstat_eval:calls=1,");
        assertThat(sendRequest(request + "&group=b")).contains(" 400 ", "names 1001 groups, and the limit is 1000");
    }

    @Test
    void currentWindowContainsWallClockTime() throws Exception {
        long start = System.currentTimeMillis() / WINDOW_MILLIS * WINDOW_MILLIS;
        fixture.setWatermark("live", start - 1);
        writeResult("live", "a", start - WINDOW_MILLIS, start, 7);
        assertThat(getPage("live?window=current").path("results")).isEmpty();

        writeResult("live", "b", start, start + WINDOW_MILLIS, 1);
        JsonNode page = getPage("live?window=current&group=a&group=b");
        assertThat(page.at("/window/start").asLong()).isEqualTo(start);
        assertThat(page.findValuesAsString("dimensionValue")).containsExactly("b");
        assertThat(page.has("state")).isFalse();
    }

    @Test
    void currentSlidingWindowIsOldestOpenWindow() throws Exception {
        fixture.setWatermark("sliding", 150_000);
        writeResult("sliding", "a", 60_000L, 180_000, 3);

        assertThat(getPage("sliding?window=current").at("/results/0/payload/n").asInt())
                .isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({
        "closed?window=current,emit: live",
        "latest?window=current,keeps one result per group",
        "visits?window=current,has sessions",
        "live?window=today,window must be current",
        "live?window=current&from=0,window cannot be combined",
        "live?group=a&group=b&from=0,group must be given once",
        "card?group=a&group=%null,group must have its reserved characters",
        "card?from=0,from does not apply"
    })
    void rejectsInvalidRequest(String request, String expectedMessage) throws Exception {
        assertThat(sendRequest(request)).contains(" 400 ", expectedMessage);
    }

    private static void writeResult(String metric, String group, Long start, long end, long count) {
        fixture.writeResults(
                false,
                List.of(new MetricRecord(metric, "id", group, start, end, false, 1, count, "{\"n\":" + count + "}")));
    }

    private static JsonNode getPage(String request) throws IOException {
        return fixture.getJson("api/metrics/" + request);
    }

    private static String sendRequest(String request) throws IOException {
        return fixture.sendGet("api/metrics/" + request);
    }
}
