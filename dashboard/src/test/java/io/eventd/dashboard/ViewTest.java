package io.eventd.dashboard;

import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.result.MetricRecord;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Tables, series, suggestions and their CSV, on results that the test writes to Redis. */
class ViewTest {
    private static final long MINUTE = 60_000;
    private static final long T0 = DashboardFixture.T0;

    private static StoredResultsFixture fixture;

    @BeforeAll
    static void startServices(@TempDir Path directory) {
        fixture = new StoredResultsFixture(directory, """
                source: {topics: [events], time: {zone: Europe/Berlin}}
                metrics:
                  sales: {by: [country, channel], window: 1m, values: {n: count(*), total: sum(x)}}
                  best: {by: [item, shop], window: 1m, values: {n: count(*)}, top: {n: 2, by: n, per: [shop]}}
                  sliding: {by: [id], window: {size: 3m, slide: 1m}, emit: live, values: {n: count(*)}}
                  latest: {by: [id], window: 1m, keep: [latest], ttl: 1h, values: {n: count(*)}}
                  visits: {by: [id], window: {gap: 1m}, values: {n: count(*)}}
                  all: {by: [id], values: {n: count(*)}}
                  alert: {by: [id], values: {n: count(*)}, having: n > 5}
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
    void pagesThroughAllGroupsInOrderOfAnyValue() throws Exception {
        SplittableRandom random = new SplittableRandom(20);
        Map<String, Integer> totals = new TreeMap<>();
        IntStream.range(0, 2500).forEach(index -> totals.put("c" + index + ":web", random.nextInt(-200, 200)));
        fixture.writeResults(
                false,
                totals.entrySet().stream()
                        .map(total -> createResult(
                                "sales", total.getKey(), 0, "{\"n\":1,\"total\":" + total.getValue() + "}"))
                        .toList());
        writeResult("sales", "none:web", 0, "{\"n\":1,\"total\":null}");

        for (int sign : new int[] {1, -1}) {
            List<String> expected = Stream.concat(
                            totals.keySet().stream().sorted(Comparator.comparingInt(group -> sign * totals.get(group))),
                            Stream.of("none:web"))
                    .toList();
            String request = "sales/table?sort=value:total&order=" + (sign > 0 ? "asc" : "desc");
            List<String> actual = new ArrayList<>(listGroups(getView(request + "&limit=100")));
            for (int offset = 100; offset < 3000; offset += 1000) {
                JsonNode table = getView(request + "&limit=1000&offset=" + offset);
                assertThat(table.path("total").asInt()).isEqualTo(2501);
                actual.addAll(listGroups(table));
            }
            assertThat(actual).isEqualTo(expected);
            assertThat(getCsvLines(request + "&limit=5").stream().skip(1).map(line -> line.split(",", -1)[2] + ":web"))
                    .containsExactlyElementsOf(expected);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "sliding, 30, 0, 12",
        "sliding, 900, 0, 12",
        "sliding, 900, 451, 1",
        "latest, 30, 0, 12",
        "latest, 900, 0, 12",
        "visits, 30, 0, 12",
        "visits, 900, 0, 12",
        "visits, 900, 451, 1"
    })
    void countsNoExpiredGroupThatIndexStillLists(String metric, int groupCount, int firstExpiredIndex, int expiredCount)
            throws Exception {
        List<MetricRecord> results = IntStream.range(0, groupCount)
                .mapToObj(index -> createResult(metric, "g" + (1000 + index), 0, "{\"n\":" + index + "}"))
                .toList();
        fixture.writeResults(false, results);
        fixture.expireResults(results.subList(firstExpiredIndex, firstExpiredIndex + expiredCount));

        for (String parameters : List.of("", "&sort=group", "&sort=value:n&order=asc", "&search=g")) {
            JsonNode table = getView(metric + "/table?limit=10" + parameters);
            assertThat(table.path("groups").asInt()).as(parameters).isEqualTo(groupCount - expiredCount);
            assertThat(table.path("total").asInt()).as(parameters).isEqualTo(groupCount - expiredCount);
            assertThat(table.path("rows")).as(parameters).hasSize(10);
        }
    }

    @Test
    void countsNoExpiredLatestGroupWhoseOlderWindowWasCorrected() throws Exception {
        long now = System.currentTimeMillis();
        List<MetricRecord> correction = List.of(createResult("latest", "b", 0, "{\"n\":2}"));
        fixture.writeResults(false, now - MINUTE, List.of(createResult("latest", "a", 1, "{\"n\":1}")));
        fixture.writeResults(true, now, correction);
        fixture.writeResults(false, now - 60 * MINUTE + 300, List.of(createResult("latest", "b", 1, "{\"n\":1}")));
        String resultKey = fixture.keys.resultKey("latest", ResultNamespace.LATEST, "b");
        waitUntil(() -> fixture.redis.commands().exists(resultKey) == 0);
        assertThat(getView("latest/table?sort=group").path("groups").asInt()).isEqualTo(1);

        // The first replay prunes the index. Neither may make the older window the group's latest.
        fixture.writeResults(true, now, correction);
        fixture.writeResults(true, now, correction);
        assertThat(listGroups(getView("latest/table?sort=group"))).containsExactly("a");
    }

    /** Such a window has no least expiry, also after a later result is added. */
    @Test
    void countsNoExpiredGroupOfWindowThatReleasedVersionBegan() throws Exception {
        ResultNamespace window = ResultNamespace.ofWindow(T0);
        Stream.of("a", "b").forEach(group -> writeResult("sliding", group, 0, "{\"n\":1}"));
        fixture.redis.commands().hdel(fixture.keys.versionsKey("sliding", window), RedisKeys.MIN_EXPIRY_FIELD);
        fixture.redis.commands().del(fixture.keys.resultKey("sliding", window, "a"));
        assertThat(getView("sliding/table").path("groups").asInt()).isEqualTo(1);

        writeResult("sliding", "c", 0, "{\"n\":1}");
        assertThat(getView("sliding/table").path("groups").asInt()).isEqualTo(2);
    }

    @Test
    void sortsNumericGroupsAsNumbers() throws Exception {
        Stream.of("10", "a", "9").forEach(group -> writeResult("latest", group, 0, "{\"n\":1}"));
        assertThat(listGroups(getView("latest/table?sort=group"))).containsExactly("9", "10", "a");
    }

    @ParameterizedTest
    @CsvSource({
        "de · WEB,DE:web",
        "de:w,DE:web",
        "12:30,12%3A30:app",
        "(NULL),%null:app",
        "strasse,Straße:app",
        "100%,100%25:app"
    })
    void findsGroupAsDisplayedInAnyLetterCase(String search, String expectedGroup) throws Exception {
        Stream.of("DE:web", "12%3A30:app", "%null:app", "Straße:app", "100%25:app")
                .forEach(group -> writeResult("sales", group, 0, "{\"n\":1}"));
        String parameter = "?search=" + URLEncoder.encode(search, UTF_8);

        JsonNode table = getView("sales/table" + parameter);
        assertThat(listGroups(table)).containsExactly(expectedGroup);
        assertThat(table.path("total").asInt()).isEqualTo(1);
        assertThat(table.path("groups").asInt()).isEqualTo(5);
        assertThat(getView("sales/groups" + parameter).findValuesAsString("dimensionValue"))
                .containsExactly(expectedGroup);
    }

    @Test
    void suggestsExactMatchFirstAndSearchesEarlierWindows() throws Exception {
        Stream.of("joanna", "annette", "bob").forEach(group -> writeResult("sliding", group, 1, "{\"n\":1}"));
        Stream.of("Ann", "annette").forEach(group -> writeResult("sliding", group, 0, "{\"n\":1}"));

        JsonNode suggestions = getView("sliding/groups?search=ann");
        assertThat(suggestions.findValuesAsString("label")).containsExactly("Ann", "annette", "joanna");
        assertThat(suggestions.path("total").asInt()).isEqualTo(3);
    }

    @Test
    void listsLeadersOfAllPartitionsOfRanking() throws Exception {
        for (int shop = 10; shop < 25; shop++) {
            writeResult(
                    "best",
                    "s" + shop,
                    0,
                    "{\"top\":[{\"dimensionValue\":\"a:s%d\",\"n\":%d},{\"dimensionValue\":\"b:s%1$d\",\"n\":%1$d}]}"
                            .formatted(shop, shop + 1));
        }
        JsonNode table = getView("best/table?limit=3");
        assertThat(listGroups(table)).containsExactly("a:s24", "a:s23", "b:s24");
        assertThat(table.findValuesAsString("rank")).containsExactly("1", "1", "2");
        assertThat(table.path("groups").asInt()).isEqualTo(30);
        assertThat(table.findValues("events"))
                .as("only a whole partition has a count")
                .isEmpty();
        assertThat(getCsvLines("best/table?order=desc"))
                .startsWith(
                        "windowStart,windowEnd,item,shop,rank,closed,corrected,n",
                        "2023-11-15T00:30:00+01:00,2023-11-15T00:31:00+01:00,a,s24,1,true,false,25");
        assertThat(getView("best/series?group=b:s12&group=x").at("/points/0/results"))
                .hasToString("[{\"corrected\":false,\"rank\":2,\"payload\":{\"n\":12}},null]");
        assertThat(getView("best/groups?search=b:s24").findValuesAsString("label"))
                .containsExactly("b · s24");
    }

    @Test
    void writesCsvWithColumnForEachFieldAndOffsetOfView() throws Exception {
        writeResult("sales", "12%3A30:a;-b", 0, "{\"n\":2,\"total\":-0.00000010}");
        writeResult("sales", "%null:=1+1", 0, "{\"n\":1,\"total\":null}");

        assertThat(getCsvLines("sales/table?order=desc"))
                .containsExactly(
                        "windowStart,windowEnd,country,channel,closed,corrected,events,n,total",
                        "2023-11-15T00:30:00+01:00,2023-11-15T00:31:00+01:00,12:30,a;-b,true,false,1,2,-0.00000010",
                        "2023-11-15T00:30:00+01:00,2023-11-15T00:31:00+01:00,,'=1+1,true,false,1,1,");
        assertThat(getCsvLines("sales/series?zone=-05:00").get(1)).startsWith("2023-11-14T18:30:00-05:00,");
    }

    @Test
    void countsAndReachesWindowsThatSeriesOmits() throws Exception {
        fixture.writeResults(
                false,
                IntStream.range(0, 130)
                        .filter(minute -> minute != 125)
                        .mapToObj(minute -> createResult("sales", "DE:web", minute, "{\"n\":" + minute + "}"))
                        .toList());
        fixture.setWatermark("sales", T0 + 130 * MINUTE);

        JsonNode series = getView("sales/series");
        assertThat(series.path("points")).hasSize(120);
        assertThat(series.path("omitted").asInt()).isEqualTo(10);
        assertThat(series.at("/points/115/absence").asString()).isEqualTo("empty");
        JsonNode earlier = getView("sales/series?to=" + series.at("/points/0/start"));
        assertThat(earlier.findValuesAsString("n")).containsExactly("0", "1", "2", "3", "4", "5", "6", "7", "8", "9");
        assertThat(earlier.path("later").asInt()).isEqualTo(119);
        assertThat(getCsvLines("sales/series?limit=1")).hasSize(130);

        JsonNode table = getView("sales/table?window=" + (T0 + 126 * MINUTE + 5));
        assertThat(table.at("/rows/0/payload/n").asInt()).isEqualTo(126);
        assertThat(table.path("previous").asLong()).isEqualTo(T0 + 124 * MINUTE);
    }

    @Test
    void endsSeriesOfLiveSlidingMetricWithWindowOfItsTable() throws Exception {
        fixture.setWatermark("sliding", T0 + 150_000);
        fixture.writeResults(
                false,
                List.of(
                        new MetricRecord("sliding", "id", "a", T0, T0 + 3 * MINUTE, false, 1, 47, "{\"n\":47}"),
                        new MetricRecord(
                                "sliding", "id", "a", T0 + 2 * MINUTE, T0 + 5 * MINUTE, false, 1, 7, "{\"n\":7}")));

        assertThat(getView("sliding/table").findValuesAsString("n")).containsExactly("47");
        assertThat(getView("sliding/series?group=a").findValuesAsString("n")).containsExactly("47");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding", "latest"})
    void marksOnlyCorrectedResultUntilBackfillReplacesIt(String metric) throws Exception {
        Stream.of("a", "b", "c").forEach(group -> writeResult(metric, group, 0, "{\"n\":1}"));
        fixture.writeResults(
                true,
                List.of(
                        new MetricRecord(metric, "id", "a", T0, T0 + MINUTE, true, 1, 2, "{\"n\":2}"),
                        new MetricRecord(metric, "id", "c", T0, T0 + MINUTE, true, 2, 0, null)));
        JsonNode rows = getView(metric + "/table").path("rows");
        assertThat(rows.findValuesAsString("corrected")).containsExactly("true", "false");
        assertThat(rows.findValuesAsString("closed")).containsOnly("true");

        fixture.writeResults(
                false, List.of(new MetricRecord(metric, "id", "a", T0, T0 + MINUTE, true, 2, 2, "{\"n\":2}")));
        assertThat(getView(metric + "/table").findValuesAsString("corrected")).containsExactly("false", "false");
    }

    @Test
    void sortsAndFiltersSessionsAcrossTheirStarts() throws Exception {
        fixture.writeResults(
                false,
                IntStream.range(0, 1200)
                        .mapToObj(minute ->
                                createResult("visits", "u" + minute % 3, minute, "{\"n\":" + minute % 1000 + "}"))
                        .toList());

        JsonNode newest = getView("visits/table?limit=2");
        assertThat(newest.findValuesAsString("n")).containsExactly("199", "198");
        assertThat(newest.path("total").asInt()).isEqualTo(1200);
        assertThat(newest.path("atLeast").asBoolean()).isTrue();
        assertThat(getView("visits/table?offset=1199").findValuesAsString("n")).containsExactly("0");
        assertThat(getView("visits/table?sort=value:n&limit=2&group=u1").findValuesAsString("n"))
                .containsExactly("997", "994");
        assertThat(getView("visits/table?from=" + T0 + "&to=" + (T0 + 5 * MINUTE))
                        .path("total")
                        .asInt())
                .isEqualTo(5);
    }

    @Test
    void distinguishesReasonsForAbsentResults() throws Exception {
        // The dashboard caches the status report for a second, also its absence after another test's flush.
        waitUntilAsserted(() -> assertThat(getAbsence("all/table")).isEqualTo("no-match"));
        assertThat(getAbsence("alert/table")).isEqualTo("empty");
        assertThat(getAbsence("sales/table")).isEqualTo("pending");
        fixture.setWatermark("sales", T0 + 3 * MINUTE);
        assertThat(getAbsence("sales/table")).isEqualTo("no-match");

        writeResult("sales", "DE:web", 1, "{\"n\":1}");
        assertThat(getAbsence("sales/table?window=" + T0)).isEqualTo("expired");
        assertThat(getAbsence("sales/table?window=" + (T0 + 2 * MINUTE))).isEqualTo("empty");
        assertThat(getAbsence("sales/table?window=" + (T0 + 3 * MINUTE))).isEqualTo("pending");
        assertThat(getAbsence("sales/table?search=FR")).isEqualTo("filtered");

        fixture.redis.commands().del(fixture.keys.windowIndexKey("sales"));
        assertThat(getAbsence("sales/table")).isEqualTo("expired");
        fixture.redis.commands().del(fixture.keys.offsetsKey());
        assertThat(getAbsence("all/table")).isEqualTo("pending");
    }

    @Test
    void warnsOfColumnsThatAreNullInEveryRow() throws Exception {
        Stream.of("%null:web", "%null:%null")
                .forEach(group -> writeResult("sales", group, 0, "{\"n\":1,\"total\":null}"));
        assertThat(getView("sales/table")
                        .path("warnings")
                        .valueStream()
                        .map(warning -> warning.asString().split(" ", 2)[0]))
                .containsExactly("`country`", "`total`");
    }

    @ParameterizedTest
    @CsvSource({
        "sales/table?sort=n,sort", "sales/table?sort=start,sort", "sales/table?offset=-1,offset",
                "sales/table?from=0,from",
        "all/table?window=0,window", "sales/table?format=csv&zone=Mars,zone", "sales/table?search=%z,search",
                "sales/series?limit=1001,limit"
    })
    void rejectsInvalidParameterByName(String request, String name) throws Exception {
        assertThat(fixture.sendGet("api/metrics/" + request)).contains(" 400 ", "The parameter " + name + " ");
    }

    private static MetricRecord createResult(String metric, String group, int minute, String payload) {
        long start = T0 + minute * MINUTE;
        return new MetricRecord(metric, "id", group, start, start + MINUTE, true, 1, 1, payload);
    }

    private static void writeResult(String metric, String group, int minute, String payload) {
        fixture.writeResults(false, List.of(createResult(metric, group, minute, payload)));
    }

    private static JsonNode getView(String request) throws IOException {
        return fixture.getJson("api/metrics/" + request);
    }

    private static List<String> getCsvLines(String request) throws IOException {
        return fixture.getBody("api/metrics/" + request + "&format=csv").lines().toList();
    }

    private static String getAbsence(String request) throws IOException {
        return getView(request).at("/absence/reason").asString();
    }

    private static List<String> listGroups(JsonNode table) {
        return table.path("rows").findValuesAsString("dimensionValue");
    }
}
