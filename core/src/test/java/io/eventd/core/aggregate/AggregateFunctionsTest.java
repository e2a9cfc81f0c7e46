package io.eventd.core.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.eventd.core.Limits;
import io.eventd.core.aggregate.AggregateCallDriver.Row;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class AggregateFunctionsTest {
    private static final List<Row> PINNED_ROWS =
            List.of(Row.of(new BigDecimal("1.50"), 5), Row.of("-2", 6), Row.of(new BigDecimal("1e30"), 7));
    private static final List<Row> PINNED_CONDITIONS = List.of(Row.of(true, 5), Row.of(false, 6), Row.of(true, 7));

    @Test
    void serializedAccumulatorsMatchPinnedBytes() throws IOException {
        String forms = AggregateFunctions.names().stream()
                .map(name -> name + " "
                        + HexFormat.of()
                                .formatHex(AggregateCallDriver.serialize(
                                        AggregateCallDriver.of(name)
                                                .accumulate(
                                                        name.matches("count_if|bool_.*")
                                                                ? PINNED_CONDITIONS
                                                                : PINNED_ROWS),
                                        0))
                        + "\n")
                .collect(Collectors.joining());

        try (InputStream pinned = getClass().getResourceAsStream("stored-forms.txt")) {
            assertThat(forms).isEqualTo(new String(pinned.readAllBytes(), UTF_8));
        }
    }

    @Test
    void denseSketchMatchesPinnedBytes() {
        Accumulators sketch = AggregateCallDriver.of("approx_count_distinct").accumulate(createNumberRows(5000));
        assertThat(List.of(
                        AggregateCallDriver.serialize(sketch, 0).length,
                        Arrays.hashCode(AggregateCallDriver.serialize(sketch, 0))))
                .containsExactly(8195, 108756391);
    }

    @ParameterizedTest
    @CsvSource({"1000, 0", "1025, 3", "20000, 3", "500000, 3"})
    void approximateCountIsWithinErrorBound(int count, double percent) {
        String estimate = AggregateCallDriver.formatResult(
                AggregateCallDriver.of("approx_count_distinct").accumulate(createNumberRows(count)), 0);
        assertThat(Integer.parseInt(estimate)).isCloseTo(count, withinPercentage(percent));
    }

    @ParameterizedTest
    @ValueSource(strings = {"approx_count_distinct", "percentile"})
    void sketchesOfFewEventsAreSmall(String name) {
        Accumulators sketch =
                AggregateCallDriver.of(name).accumulate(List.of(Row.of(1e-99, 1), Row.of(5, 2), Row.of(1e99, 3)));
        assertThat(AggregateCallDriver.serialize(sketch, 0)).hasSizeLessThan(32);
    }

    @Test
    void percentileIsExactForSmallIntegersAndForSingleValue() {
        assertThat(AggregateCallDriver.formatResult(
                        AggregateCallDriver.of("percentile", "0.99").accumulate(createNumberRows(200)), 0))
                .isEqualTo("198");
        assertThat(AggregateCallDriver.of("percentile").aggregateValues(1234.56, 1234.56, 1234.56))
                .isEqualTo("1234.56");
    }

    @Test
    void ordersZeroPaddedTextAsNumberAndReturnsItUnchanged() {
        assertThat(AggregateCallDriver.of("max").aggregateValues("02134", "01002", "999"))
                .isEqualTo("\"02134\"");
        assertThat(AggregateCallDriver.of("min").aggregateValues("10001", "02134"))
                .isEqualTo("\"02134\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"max", "max_by"})
    void ordersTimestampsAsInstants(String name) {
        assertThat(AggregateCallDriver.of(name)
                        .aggregateValues("2024-03-01T10:00:00.5Z", "2024-03-01T10:00:00Z", "Mar 1, 2024 5:00 PM", ""))
                .isEqualTo("\"2024-03-01T10:00:00.5Z\"");
    }

    @Test
    void coercesNumericText() {
        assertThat(AggregateCallDriver.of("max").aggregateValues("9", "10")).isEqualTo("10");
        assertThat(AggregateCallDriver.of("sum").aggregateValues(0.1, "0.2", 0.3, null))
                .isEqualTo("0.6");
        assertThat(AggregateCallDriver.of("count_distinct").aggregateValues(7, new BigDecimal("7.0"), "7", "07"))
                .isEqualTo("2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sum", "avg", "stddev", "stddev_pop", "variance", "var_pop", "percentile", "median"})
    void numericFunctionRejectsNonNumericText(String name) {
        assertThatThrownBy(() -> AggregateCallDriver.of(name).aggregateValues("N/A"))
                .hasMessage(name + " needs a number, and \"N/A\" is not one");
    }

    @ParameterizedTest
    @ValueSource(strings = {"min", "max", "first", "last", "min_by", "max_by", "recent", "count_distinct"})
    void rejectsRetainedValueAboveSizeLimit(String name) {
        String longest = "x".repeat(Limits.MAX_VALUE_BYTES);
        assertThat(AggregateCallDriver.of(name).aggregateValues(longest)).isNotEqualTo("null");
        assertThat(catchThrowableOfType(
                                RejectedException.class,
                                () -> AggregateCallDriver.of(name).aggregateValues(longest + "x"))
                        .reason())
                .isEqualTo(RejectionReason.TOO_LARGE);
    }

    @Test
    void recentEscapesTextAndRespectsMaxResultBytes() {
        AggregateCallDriver recent = AggregateCallDriver.of("recent", "2");
        String json = recent.aggregateValues("\1".repeat(Limits.MAX_VALUE_BYTES), "\2".repeat(Limits.MAX_VALUE_BYTES));
        assertThat(JsonMapper.shared().readTree(json).get(1).asString()).isEqualTo("\1".repeat(Limits.MAX_VALUE_BYTES));
        assertThat((long) json.length()).isEqualTo(recent.maxResultBytes());
    }

    @ParameterizedTest
    @CsvSource({"recent, 0", "recent, 1.5", "recent, 101", "recent, 1e30", "percentile, 99", "percentile, -0.1"})
    void rejectsOutOfRangeConstantWithExample(String name, String constant) {
        assertThatThrownBy(() -> AggregateCallDriver.of(name, constant))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("as in " + name);
    }

    @Test
    void countDistinctAddsExternalCountsAfterDrain() {
        AggregateCallDriver call = AggregateCallDriver.of("count_distinct");
        DistinctAccumulators state = (DistinctAccumulators) call.createAccumulators(300);
        Stream.of("a", "b", "a").forEach(value -> call.add(state, 299, Row.of(value, 0)));
        call.add(state, 0, Row.of(7, 0));

        List<String> drained = new ArrayList<>();
        state.drainDistinctValues(
                (group, value, mask) -> drained.add(group + "=" + new String(value.copyRemaining(), UTF_8)));
        assertThat(drained).containsExactlyInAnyOrder("299=a", "299=b", "0=7");
        assertThat(AggregateCallDriver.formatResult(state, 299)).isEqualTo("0");

        state.addExternalTotals(299, 2, null);
        call.add(state, 299, Row.of("c", 0));
        state.addExternalTotals(0, 10, null);
        state.merge(0, ByteReader.of(AggregateCallDriver.serialize(state, 299)));
        assertThat(AggregateCallDriver.formatResult(state, 0)).isEqualTo("13");
    }

    private static List<Row> createNumberRows(int count) {
        return IntStream.rangeClosed(1, count).mapToObj(i -> Row.of(i, i)).toList();
    }
}
