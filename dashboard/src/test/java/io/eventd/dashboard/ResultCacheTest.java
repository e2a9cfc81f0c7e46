package io.eventd.dashboard;

import static io.eventd.dashboard.DashboardFixture.MINUTE;
import static io.eventd.dashboard.DashboardFixture.T0;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.result.MetricRecord;
import io.eventd.dashboard.topn.TopNService;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.client.ResultScanner;
import io.eventd.redis.store.ResultNamespace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When a table is served from the copy of an earlier scan, and when Redis is scanned again. */
class ResultCacheTest {
    /** More than are read without the cache. */
    private static final int GROUP_COUNT = 600;

    private static final String LOWEST_VALUE = "sales/table?sort=value:n&order=asc&limit=1";

    private static StoredResultsFixture fixture;

    @BeforeAll
    static void startServices(@TempDir Path directory) {
        fixture = new StoredResultsFixture(directory, """
                source: {topics: [events]}
                metrics:
                  sales: {by: [id], window: 1m, ttl: 1h, values: {n: count(*)}}
                  newest: {by: [id], window: 1m, ttl: 1h, keep: [latest], values: {n: count(*)}}
                  visits: {by: [id], window: {gap: 1m}, ttl: 1h, values: {n: count(*)}}
                """);
    }

    @AfterAll
    static void stopServices() {
        fixture.close();
    }

    @BeforeEach
    void resetRedis() {
        fixture.redis.commands().flushall();
        fixture.writeLiveReport(fixture.pipeline);
    }

    @Test
    void scansWindowOnceForAllOrdersAndChangesUntilRedisIsFlushed() throws IOException {
        writeGroups("sales", 100);
        assertThat(fetchGroups(LOWEST_VALUE)).containsExactly("g0");
        long scanCount = countScannedPages();
        assertThat(fetchGroups("sales/table?sort=value:n&offset=300&limit=2")).containsExactly("g299", "g298");
        assertThat(fetchGroups("sales/table?sort=value:n&limit=1")).containsExactly("g599");

        fixture.writeResults(true, List.of(createResult("sales", "g7", 0, 2, 1)));
        assertThat(fetchGroups(LOWEST_VALUE)).containsExactly("g7");
        fixture.writeResults(true, List.of(createResult("sales", "g7", 0, 3, null)));
        assertThat(fetchGroups(LOWEST_VALUE)).containsExactly("g0");
        fixture.writeResults(true, List.of(createResult("sales", "new", 0, 1, 2)));
        assertThat(fetchGroups(LOWEST_VALUE)).containsExactly("new");
        assertThat(countScannedPages()).isEqualTo(scanCount);

        resetRedis();
        writeGroups("sales", -GROUP_COUNT);
        assertThat(fetchGroups(LOWEST_VALUE)).containsExactly("g599");
    }

    @Test
    void scansOnlyNewStartsOfSessions() throws IOException {
        writeSessions();
        assertThat(fetchGroups("visits/table?limit=1")).containsExactly("g49");
        long scanCount = countScannedPages();

        fixture.writeResults(
                false, List.of(createResult("visits", "new", 50, 1, 1), createResult("visits", "g3", 3, 2, 99)));
        assertThat(fetchGroups("visits/table?limit=1")).containsExactly("new");
        assertThat(fetchGroups("visits/table?sort=value:n&limit=2")).containsExactly("g3", "g49");
        assertThat(countScannedPages()).isEqualTo(scanCount + 1);
    }

    @Test
    void servesChangedLatestResult() throws IOException {
        writeGroups("newest", 100);
        assertThat(fetchGroups("newest/table?order=asc&limit=1")).containsExactly("g0");
        fixture.writeResults(false, List.of(createResult("newest", "g7", 1, 1, 1)));
        assertThat(fetchGroups("newest/table?order=asc&limit=1")).containsExactly("g7");
    }

    @Test
    void discardsCopyWhenResultExpires() throws IOException {
        writeSessions();
        long nearlyExpiredTimestamp = System.currentTimeMillis() - 60 * MINUTE + 1000;
        fixture.writeResults(false, nearlyExpiredTimestamp, List.of(createResult("visits", "g0", 0, 2, 0)));
        waitUntilAsserted(() -> assertThat(fixture.getJson("api/metrics/visits/table?limit=1")
                        .path("total")
                        .asInt())
                .isEqualTo(49));
    }

    @Test
    void appliesChangeThatArrivesDuringScan() {
        writeGroups("sales", 100);
        try (ResultReader reader = ResultReader.open(fixture.pipeline);
                TopNService service = new TopNService(reader)) {
            scanSales(service, () -> {
                fixture.writeResults(true, List.of(createResult("sales", "g7", 0, 2, 1)));
                // Any request waits for the notification.
                service.getTopGroups("sales", ResultNamespace.ofWindow(T0), "n", ZoneOffset.UTC, 1);
            });
            assertThat(scanSales(service, () -> {})).containsEntry("g7", "{\"n\":1}");
        }
    }

    /** Returns the values by group. It runs {@code action} when it has received the first. */
    private static Map<String, String> scanSales(TopNService service, Runnable action) {
        Map<String, String> values = new TreeMap<>();
        service.scanResults("sales", () -> Stream.of(ResultNamespace.ofWindow(T0)), () -> new ResultScanner.Visitor() {
            @Override
            public boolean visitGroup(ResultNamespace namespace, byte[] group) {
                return true;
            }

            @Override
            public void visitValue(ResultNamespace namespace, byte[] group, byte[] value) {
                if (values.isEmpty()) {
                    action.run();
                }
                values.put(new String(group, UTF_8), new String(value, UTF_8));
            }
        });
        return values;
    }

    /** The value of each group is the magnitude of {@code baseValue} plus its index. */
    private static void writeGroups(String metric, int baseValue) {
        fixture.writeResults(
                false,
                IntStream.range(0, GROUP_COUNT)
                        .mapToObj(index -> createResult(metric, "g" + index, 0, 1, Math.abs(baseValue + index)))
                        .toList());
    }

    private static void writeSessions() {
        fixture.writeResults(
                false,
                IntStream.range(0, 50)
                        .mapToObj(minute -> createResult("visits", "g" + minute, minute, 1, minute))
                        .toList());
    }

    private static MetricRecord createResult(
            String metric, String group, int minute, long eventCount, @Nullable Integer value) {
        long start = T0 + minute * MINUTE;
        return new MetricRecord(
                metric,
                "id",
                group,
                start,
                start + MINUTE,
                true,
                1,
                eventCount,
                value == null ? null : "{\"n\":" + value + "}");
    }

    private static List<String> fetchGroups(String request) throws IOException {
        return fixture.getJson("api/metrics/" + request).path("rows").findValuesAsString("dimensionValue");
    }

    private static long countScannedPages() {
        return Long.parseLong(fixture.redis
                .commands()
                .info("commandstats")
                .replaceFirst("(?s).*cmdstat_zrangebylex:calls=(\\d+).*", "$1"));
    }
}
