package io.eventd.bench.comparison;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Metric;
import io.eventd.core.pipelinefile.PipelineFile;
import java.util.Map;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

class NormalizedResultsTest {
    private static final String ALICE = formatResult("alice", "{'n':2,'avg':0.3333333333333333}");
    private static final String BOB = formatResult("bob", "{'n':1,'avg':1.5}");
    private final NormalizedResults expected = parseResults(ALICE, BOB);

    @Test
    void ignoresOrderNumberFormatAndEarlierVersions() {
        NormalizedResults actual = parseResults(
                formatResult("bob", "{'n':7,'avg':7}"),
                formatResult("carol", "{'n':1,'avg':1}"),
                ALICE,
                formatResult("carol", "null"),
                formatResult("bob", "{'avg':1.50,'n':1.0}"));

        assertThat(actual.findDifference(expected)).isEmpty();
    }

    @Test
    void detectsDifferenceBeyondDoublePrecision() {
        NormalizedResults actual = parseResults(formatResult("alice", "{'n':2,'avg':0.33333333333333331}"), BOB);

        assertThat(actual.findDifference(expected)).get().asString().contains("alice", "0.33333333333333331");
    }

    @Test
    void detectsMissingAndUnexpectedResults() {
        assertThat(parseResults(ALICE).findDifference(expected))
                .get()
                .asString()
                .contains("bob is missing");
        assertThat(expected.findDifference(parseResults(ALICE)))
                .get()
                .asString()
                .contains("bob is unexpected");
    }

    @Test
    void detectsDifferentWindowOrMetric() {
        assertThat(parseResults(ALICE, BOB.replace("60000", "60001")).findDifference(expected))
                .isPresent();
        assertThat(parseResults(ALICE, BOB.replace("sales", "other")).findDifference(expected))
                .isPresent();
    }

    @Test
    void topNResultEqualsOneResultPerRank() {
        String first = "{'dimensionValue':'BTC','n':8}";
        String second = "{'dimensionValue':'ETH','n':8}";
        NormalizedResults topN = parseResults(formatResult("global", "{'top':[" + first + "," + second + "]}"));

        assertThat(parseResults(formatResult("2", second), formatResult("1", first))
                        .findDifference(topN))
                .isEmpty();
        assertThat(parseResults(formatResult("1", second), formatResult("2", first))
                        .findDifference(topN))
                .isPresent();
    }

    @Test
    void sqlRowEqualsEntryOfPartitionedRanking() {
        Metric metric = PipelineFile.parse("""
                name: shop
                source: {topics: [orders]}
                metrics:
                  sales: {by: [city, item], window: 1m, values: {n: count(*)}, top: {n: 2, by: n, per: [city]}}
                """, "shop.yaml", Map.of()).metrics().getFirst();
        NormalizedResults ranking = parseResults(formatResult("7", "{'top':[{'dimensionValue':'7:%null','n':8}]}"));
        String row = "{'city':7,'item':null,'n':8,'rowNumber':1,'windowStart':0,'windowEnd':60000}";
        BiConsumer<NormalizedResults, byte[]> collector = (results, json) -> results.addRow(metric, json);

        assertThat(parseResults(collector, row).findDifference(ranking)).isEmpty();
        assertThat(parseResults(collector, row.replace("'n':8", "'n':9")).findDifference(ranking))
                .isPresent();
    }

    @Test
    void detectsDifferenceAtEndOfLongPayload() {
        String result = formatResult("alice", "{'text':'" + "x".repeat(500) + "y'}");

        assertThat(parseResults(result).findDifference(parseResults(result))).isEmpty();
        assertThat(parseResults(result.replace("xy", "xz")).findDifference(parseResults(result)))
                .isPresent();
    }

    @Test
    void comparesTrailingValuesWithGreatestWindowEnd() {
        NormalizedResults trailing = parseTrailingResults(
                formatTrailingResult("a", 5, "{'short':7,'long':7}"),
                formatTrailingResult("b", 5, "{'short':1,'long':1}"),
                formatTrailingResult("b", 9, "null"),
                formatTrailingResult("a", 18, "{'short':1,'long':2}"));
        String shortWindow = formatTrailingResult("a", 10, "{'short':1}");
        String earlierLongWindow = formatTrailingResult("a", 9, "{'long':2}");

        assertThat(parseTrailingResults(shortWindow, formatTrailingResult("a", 10, "{'long':2.0}"), earlierLongWindow)
                        .findDifference(trailing))
                .isEmpty();
        assertThat(parseTrailingResults(earlierLongWindow, shortWindow).findDifference(trailing))
                .contains("a is {short=1}, not {long=2, short=1}");
    }

    private static String formatTrailingResult(String group, long windowEnd, String payload) {
        return "{'dimensionValue':'%s','windowEnd':%d,'payload':%s}".formatted(group, windowEnd, payload);
    }

    private static NormalizedResults parseTrailingResults(String... records) {
        return parseResults(NormalizedResults::addTrailing, records);
    }

    private static String formatResult(String group, String payload) {
        return "{'metric':'sales','dimensionValue':'%s','windowStart':0,'windowEnd':60000,'payload':%s}"
                .formatted(group, payload);
    }

    private static NormalizedResults parseResults(String... records) {
        return parseResults(NormalizedResults::add, records);
    }

    private static NormalizedResults parseResults(BiConsumer<NormalizedResults, byte[]> collector, String... records) {
        NormalizedResults results = new NormalizedResults();
        for (String record : records) {
            collector.accept(results, record.replace('\'', '"').getBytes(UTF_8));
        }
        return results;
    }
}
