package io.eventd.core.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.aggregate.AggregateCallDriver.Row;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.multiset.InMemoryPageStore;
import io.eventd.core.multiset.PagedMultiset;
import io.eventd.core.value.Value;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class MergePropertiesTest {
    private static final Set<String> NUMERIC =
            Set.of("sum", "sum_distinct", "avg", "stddev", "stddev_pop", "variance", "var_pop", "percentile", "median");
    private static final Set<String> CONDITIONAL = Set.of("count_if", "bool_or", "bool_and");
    private static final int GROUPS = 3;

    @Property(tries = 300, seed = "1")
    void resultIsIndependentOfSplitAndMergeOrder(@ForAll long seed) {
        for (String name : AggregateFunctions.names()) {
            Random random = new Random(seed);
            assertMergedPartsEqualSinglePass(name, generateRows(name, random), random);
        }
    }

    @Property(tries = 20, seed = "2")
    void sparseAndDenseSketchesMergeToSameResult(
            @ForAll long seed, @ForAll @IntRange(min = 900, max = 6000) int count) {
        Random random = new Random(seed);
        List<Row> rows = IntStream.range(0, count)
                .mapToObj(i -> Row.of(random.nextInt(count * 4), i))
                .toList();
        assertMergedPartsEqualSinglePass("approx_count_distinct", rows, random);
        assertMergedPartsEqualSinglePass("percentile", rows, random);
    }

    @Property(tries = 300, seed = "3")
    void exactAggregatesMatchReferenceModel(@ForAll long seed) {
        for (String name : AggregateFunctions.names()) {
            if (!name.matches("percentile|median")) {
                List<Row> rows = generateRows(name, new Random(seed));
                assertThat(AggregateCallDriver.formatResult(
                                AggregateCallDriver.of(name).accumulate(rows), 0))
                        .as(name)
                        .isEqualTo(ReferenceModel.computeResult(name, rows));
            }
        }
    }

    @Property(tries = 300, seed = "4")
    void percentileIsWithinErrorBound(@ForAll long seed, @ForAll @IntRange(max = 100) int percent) {
        List<Row> rows = generateRows("percentile", new Random(seed));
        List<BigDecimal> sorted = rows.stream()
                .map(Row::value)
                .filter(Objects::nonNull)
                .map(value -> (BigDecimal) ReferenceModel.coerceNumericText(value))
                .sorted()
                .toList();
        String result = AggregateCallDriver.formatResult(
                AggregateCallDriver.of("percentile", percent + "e-2").accumulate(rows), 0);
        assertThat(AggregateCallDriver.formatResult(
                        AggregateCallDriver.of("median").accumulate(rows), 0))
                .isEqualTo(AggregateCallDriver.formatResult(
                        AggregateCallDriver.of("percentile", "0.5").accumulate(rows), 0));
        if (sorted.isEmpty()) {
            assertThat(result).isEqualTo("null");
        } else {
            BigDecimal exact = sorted.get(Math.max(1, (percent * sorted.size() + 99) / 100) - 1);
            assertThat(new BigDecimal(result).subtract(exact).abs())
                    .isLessThanOrEqualTo(exact.abs().multiply(new BigDecimal("0.008")));
        }
    }

    @Property(tries = 300, seed = "5")
    void resultAfterRetractionsEqualsAppendOnlyResultOfRemainingRows(@ForAll long seed) {
        AggregateFunctions.names().stream()
                .filter(AggregateFunctions::supportsRetraction)
                .forEach(name -> assertRetractionsMatchAppendOnlyResult(name, new Random(seed)));
    }

    private static void assertRetractionsMatchAppendOnlyResult(String name, Random random) {
        AggregateCallDriver call = AggregateCallDriver.of(name);
        List<Row> absentRows = new ArrayList<>(generateRows(name, random));
        if (!CONDITIONAL.contains(name)) {
            for (Value.TimestampKind kind : Value.TimestampKind.values()) {
                absentRows.add(Row.of(new Value().setTimestamp(random.nextInt(2), kind), absentRows.size()));
            }
        }
        List<Row> rows = new ArrayList<>();
        Accumulators partial = call.createRetractableAccumulators();
        Accumulators stored = call.createRetractableAccumulators();
        PagedMultiset multiset = new PagedMultiset(new InMemoryPageStore());
        int changeCount = 3 * absentRows.size();
        for (int changeIndex = 0; changeIndex < changeCount || !rows.isEmpty(); changeIndex++) {
            boolean adds =
                    changeIndex < changeCount && !absentRows.isEmpty() && (rows.isEmpty() || random.nextInt(3) > 0);
            List<Row> source = adds ? absentRows : rows;
            Row row = source.remove(random.nextInt(source.size()));
            (adds ? rows : absentRows).add(row);
            call.add(partial, 0, row, adds ? 1 : -1);
            if (rows.isEmpty() || random.nextInt(4) == 0) {
                stored.merge(0, ByteReader.of(AggregateCallDriver.serialize(partial, 0)));
                partial.clear(1);
                Optional.ofNullable(stored.getCountedValues()).ifPresent(values -> values.applyChanges(0, multiset));
                byte[] state = AggregateCallDriver.serialize(stored, 0);
                stored.clear(1);
                stored.merge(0, ByteReader.of(state));
                assertThat(AggregateCallDriver.formatResult(stored, 0))
                        .as(name)
                        .isEqualTo(AggregateCallDriver.formatResult(call.accumulate(rows), 0));
            }
        }
        assertThat(AggregateCallDriver.serialize(stored, 0).length).as(name).isLessThanOrEqualTo(5);
    }

    /** The parts are the groups of one instance that is cleared and reused, as in local aggregation. */
    private static void assertMergedPartsEqualSinglePass(String name, List<Row> rows, Random random) {
        AggregateCallDriver call = AggregateCallDriver.of(name);
        List<Row> shuffled = new ArrayList<>(rows);
        Collections.shuffle(shuffled, random);
        Accumulators reused = call.createAccumulators(GROUPS);
        List<byte[]> parts = new ArrayList<>();
        for (Row row : shuffled) {
            call.add(reused, random.nextInt(GROUPS), row);
            if (random.nextInt(rows.size()) == 0) {
                flush(reused, parts);
            }
        }
        flush(reused, parts);
        while (parts.size() > 1) {
            for (int i = 0; i < 2; i++) {
                ByteReader part = ByteReader.of(parts.remove(random.nextInt(parts.size())));
                reused.merge(1, part);
                assertThat(part.remaining()).as(name).isZero();
            }
            parts.add(AggregateCallDriver.serialize(reused, 1));
            reused.clear(GROUPS);
        }
        assertThat(reused.estimateExtraBytes()).as(name).isZero();
        reused.merge(2, ByteReader.of(parts.get(0)));

        Accumulators singlePass = call.accumulate(rows);
        assertThat(AggregateCallDriver.formatResult(reused, 2))
                .as(name)
                .isEqualTo(AggregateCallDriver.formatResult(singlePass, 0));
        if (!(singlePass instanceof DistinctAccumulators)) {
            assertThat(parts.get(0)).as(name).isEqualTo(AggregateCallDriver.serialize(singlePass, 0));
        }
    }

    private static void flush(Accumulators state, List<byte[]> parts) {
        IntStream.range(0, GROUPS).forEach(group -> parts.add(AggregateCallDriver.serialize(state, group)));
        state.clear(GROUPS);
    }

    private static List<Row> generateRows(String name, Random random) {
        int kinds = NUMERIC.contains(name) ? 4 + random.nextInt(4) : 4 + random.nextInt(10);
        boolean conditional = CONDITIONAL.contains(name);
        int count = random.nextInt(conditional ? 6 : 40);
        return IntStream.range(0, count)
                .mapToObj(i -> new Row(
                        conditional
                                ? Arrays.asList(null, true, false).get(random.nextInt(3))
                                : generateValue(random, kinds),
                        generateValue(random, kinds),
                        random.nextInt(4) - 1,
                        List.of("a", "ab", "b").get(random.nextInt(3)),
                        random.nextInt(2) * 200,
                        i * 37L % 41 * 10))
                .toList();
    }

    /** Few instants with several offsets, so that there are ties and the bytes do not sort like the instants. */
    private static String generateTimestamp(Random random) {
        return Instant.parse("2024-03-01T10:00:00Z")
                .plusSeconds(3600L * random.nextInt(3))
                .plusNanos(random.nextInt(2))
                .atOffset(ZoneOffset.ofHours(random.nextInt(5) - 2))
                .toString();
    }

    private static Object generateValue(Random random, int kinds) {
        int small = random.nextInt(7) - 2;
        return switch (random.nextInt(kinds)) {
            case 0 -> null;
            case 1 -> BigDecimal.valueOf(small).setScale(random.nextInt(22));
            case 2 -> small + (random.nextBoolean() ? "" : ".0");
            case 3 -> BigDecimal.valueOf(random.nextInt(100_000), 2);
            case 4 -> String.valueOf(999_999_999_999_999_990L + small);
            case 5 -> BigDecimal.valueOf(random.nextLong(), random.nextInt(19));
            case 6 -> BigDecimal.valueOf(small, random.nextInt(199) - 99);
            case 7 -> random.nextBoolean();
            case 8 ->
                List.of("", "true", "é", "\uFFFD", "\uD83D\uDE00", "2024-03-01T10:x")
                        .get(random.nextInt(6));
            case 9 -> "0".repeat(random.nextInt(3)) + Math.abs(small);
            case 10, 11 -> generateTimestamp(random);
            default -> "long".repeat(random.nextInt(60));
        };
    }
}
