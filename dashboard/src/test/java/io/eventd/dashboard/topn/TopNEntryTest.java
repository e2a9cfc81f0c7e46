package io.eventd.dashboard.topn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.Limits;
import io.eventd.core.topn.RankOrder;
import io.eventd.core.value.Value;
import io.eventd.redis.store.ResultNamespace;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class TopNEntryTest {
    static final int GROUPS = 12;

    @Example
    void parsesPayloadNestedDeeperThanEventLimit() {
        String deep = "[".repeat(Limits.MAX_NESTING_DEPTH + 1) + "]".repeat(Limits.MAX_NESTING_DEPTH + 1);
        assertThat(new SortKeyReader("v", ZoneOffset.UTC)
                        .readPayloadKey(("{\"recent\":" + deep + ",\"v\":7}").getBytes(UTF_8))
                        .number())
                .isEqualByComparingTo("7");
    }

    @Example
    void readsTimestampWithoutOffsetInZoneOfMetric() {
        assertThat(parseEntry(ZoneOffset.ofHours(8), "utc", "{\"v\":\"2024-03-01T05:00:00Z\"}"))
                .isLessThan(parseEntry(ZoneOffset.ofHours(8), "local", "{\"v\":\"2024-03-01T10:00:00\"}"));
    }

    /** Each change encodes a group and a score. A score of 0 retracts the group. */
    @Property(seed = "6", tries = 300)
    void bufferedTopNMatchesFullSort(@ForAll List<@IntRange(max = 8 * GROUPS) Integer> changes) {
        GroupRanking ranking = new GroupRanking(4);
        Map<String, Integer> all = new TreeMap<>();
        for (int change : changes) {
            String group = "g" + change % GROUPS;
            int score = change / GROUPS;
            if (score == 0) {
                all.remove(group);
                ranking.remove(group);
            } else {
                all.put(group, score);
                ranking.put(parseEntry(
                        ZoneOffset.UTC, group, "{\"other\":[1],\"v\":" + score + (change % 2 == 0 ? ".0}" : "}")));
            }
            List<String> sorted = all.keySet().stream()
                    .sorted(Comparator.comparingInt(name -> -all.get(name)))
                    .toList();
            for (int n = 1; n <= 4 && ranking.hasCompleteTop(n); n++) {
                assertThat(ranking.getTopGroups(n))
                        .isEqualTo(sorted.stream().limit(n).toList());
            }
        }
    }

    @Example
    void selectorContinuesAfterLastEntryOfPreviousScan() {
        List<String> actual = new ArrayList<>();
        TopNEntry after = null;
        for (int scan = 0; scan < 5; scan++) {
            RowSelector selector =
                    new RowSelector(SortOrder.ofHighestValue("v", ZoneOffset.UTC), false, null, after, 700);
            IntStream.range(1000, 4000)
                    .forEach(index -> selector.visitValue(
                            ResultNamespace.TOTAL,
                            ("g" + index).getBytes(UTF_8),
                            ("{\"v\":" + index % 7 + "}").getBytes(UTF_8)));
            selector.listEntries(0).forEach(entry -> actual.add(entry.decodeGroup()));
            after = selector.listEntries(0).getLast();
        }
        assertThat(actual)
                .isEqualTo(IntStream.range(1000, 4000)
                        .boxed()
                        .sorted(Comparator.comparingInt(index -> -(index % 7)))
                        .map(index -> "g" + index)
                        .toList());
    }

    @Property(seed = "7", tries = 3000)
    void encodedKeysHaveOrderOfValues(@ForAll("values") Value a, @ForAll("values") Value b, @ForAll RankOrder order) {
        assertThat(Integer.signum(SortKeys.compareKeys(order, SortKeys.encodeKey(a), SortKeys.encodeKey(b))))
                .isEqualTo(Integer.signum(order.compare(a, b)));
    }

    /** Numbers have few distinct digits, so that many pairs share a prefix or differ only in their scale. */
    @Provide("values")
    Arbitrary<Value> generateValues() {
        Arbitrary<Value> numbers = Arbitraries.of("0", "1", "10", "11", "101", "9", "1000000000000000000001")
                .flatMap(digits -> Arbitraries.of("", "-").map(sign -> new BigDecimal(sign + digits)))
                .flatMap(number -> Arbitraries.of(-30, -21, -2, -1, 0, 1, 30).map(number::scaleByPowerOfTen))
                .map(number -> new Value().setNumber(number));
        return Arbitraries.oneOf(
                numbers,
                numbers,
                Arbitraries.of("", "a", "ab", "é").map(text -> new Value().setText(text)),
                Arbitraries.of(new Value(), new Value().setBoolean(false), new Value().setBoolean(true)));
    }

    @Property(seed = "8", tries = 300)
    void selectedPageMatchesFullSort(
            @ForAll List<@IntRange(max = 9) Integer> scores,
            @ForAll @IntRange(max = 60) int offset,
            @ForAll @IntRange(min = 1, max = 20) int pageSize) {
        RowSelector selector =
                new RowSelector(SortOrder.ofHighestValue("v", ZoneOffset.UTC), false, null, null, offset + pageSize);
        Map<String, Integer> all = new TreeMap<>();
        scores.forEach(score -> all.put("g" + all.size(), score));
        all.forEach((group, score) -> selector.visitValue(
                ResultNamespace.TOTAL, group.getBytes(UTF_8), ("{\"v\":" + score + "}").getBytes(UTF_8)));
        assertThat(selector.listEntries(offset).stream()
                        .map(TopNEntry::decodeGroup)
                        .toList())
                .isEqualTo(all.keySet().stream()
                        .sorted(Comparator.comparingInt(group -> -all.get(group)))
                        .skip(offset)
                        .limit(pageSize)
                        .toList());
    }

    private static TopNEntry parseEntry(ZoneId zone, String group, String payload) {
        return TopNEntry.of(
                ResultNamespace.TOTAL,
                group.getBytes(UTF_8),
                new SortKeyReader("v", zone).readPayloadKey(payload.getBytes(UTF_8)),
                RankOrder.DESCENDING);
    }
}
