package io.eventd.core.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.aggregate.AggregateCallDriver.Row;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The exact aggregates, computed over complete lists. Results have the format of {@link
 * AggregateCallDriver#formatResult}.
 */
final class ReferenceModel {
    private static final Comparator<Object> ORDER = (a, b) -> {
        if (a instanceof BigDecimal left && b instanceof BigDecimal right) {
            return left.compareTo(right);
        }
        int byKind = Integer.compare(getKindOrdinal(a), getKindOrdinal(b));
        return byKind != 0
                ? byKind
                : Arrays.compareUnsigned(toText(a).getBytes(UTF_8), toText(b).getBytes(UTF_8));
    };

    private static final Comparator<Object> EXTREMUM_ORDER =
            Comparator.comparing(ReferenceModel::computeSortKey, ORDER).thenComparing(ORDER);

    private ReferenceModel() {}

    static String computeResult(String name, List<Row> rows) {
        List<Object> values = rows.stream()
                .sorted(Row.ORDER.reversed())
                .map(Row::value)
                .filter(Objects::nonNull)
                .toList();
        Stream<Row> ranked = rows.stream().filter(row -> row.rank() != null);
        Comparator<Row> byRank = Comparator.<Row, Object>comparing(row -> computeSortKey(row.rank()), ORDER)
                .thenComparing(Row.ORDER);
        Optional<Object> result = switch (name) {
            case "count" -> Optional.of(BigDecimal.valueOf(values.size()));
            case "count_distinct", "approx_count_distinct" ->
                Optional.of(BigDecimal.valueOf(
                        values.stream().map(ReferenceModel::toText).distinct().count()));
            case "sum" -> computeSum(values).map(sum -> sum);
            case "avg" ->
                computeSum(values).map(sum -> sum.divide(BigDecimal.valueOf(values.size()), MathContext.DECIMAL64));
            case "sum_distinct" ->
                computeSum(values.stream()
                                .<Object>map(value -> toText(coerceNumericText(value)))
                                .distinct()
                                .toList())
                        .map(sum -> sum);
            case "count_if" ->
                Optional.of(BigDecimal.valueOf(
                        values.stream().filter(Boolean.TRUE::equals).count()));
            case "bool_or" -> values.isEmpty() ? Optional.empty() : Optional.of(values.contains(true));
            case "bool_and" -> values.isEmpty() ? Optional.empty() : Optional.of(!values.contains(false));
            case "stddev" ->
                computeVariance(values, values.size() - 1).map(variance -> variance.sqrt(MathContext.DECIMAL64));
            case "stddev_pop" ->
                computeVariance(values, values.size()).map(variance -> variance.sqrt(MathContext.DECIMAL64));
            case "variance" ->
                computeVariance(values, values.size() - 1).map(variance -> variance.round(MathContext.DECIMAL64));
            case "var_pop" ->
                computeVariance(values, values.size()).map(variance -> variance.round(MathContext.DECIMAL64));
            case "min" ->
                values.stream().map(ReferenceModel::coerceUnlessZeroPadded).min(EXTREMUM_ORDER);
            case "max" ->
                values.stream().map(ReferenceModel::coerceUnlessZeroPadded).max(EXTREMUM_ORDER);
            case "first" -> values.stream().reduce((newer, older) -> older);
            case "last" -> values.stream().findFirst();
            case "min_by" -> ranked.min(byRank).map(Row::value);
            case "max_by" -> ranked.max(byRank).map(Row::value);
            case "recent" -> values.isEmpty() ? Optional.empty() : Optional.of(formatRecent(values));
            default -> throw new IllegalArgumentException(name);
        };
        return result.map(ReferenceModel::formatValue).orElse("null");
    }

    static Object coerceNumericText(Object value) {
        return value instanceof String text && text.matches("-?[\\d.]+") ? new BigDecimal(text) : value;
    }

    private static Object coerceUnlessZeroPadded(Object value) {
        return value instanceof String text && text.matches("0\\d+") ? value : coerceNumericText(value);
    }

    private static Object computeSortKey(Object value) {
        if (value instanceof String text && text.matches("2024-.*(Z|:00)")) {
            OffsetDateTime utc = OffsetDateTime.parse(text).withOffsetSameInstant(ZoneOffset.UTC);
            return "%1$tFT%1$tT.%1$tNZ".formatted(utc);
        }
        return coerceNumericText(value);
    }

    private static Optional<BigDecimal> computeSum(List<Object> values) {
        return values.stream()
                .map(value -> (BigDecimal) coerceNumericText(value))
                .reduce(BigDecimal::add);
    }

    /** Uses the deviations from the mean, each multiplied by n to keep it exact. */
    private static Optional<BigDecimal> computeVariance(List<Object> values, int divisor) {
        if (divisor <= 0) {
            return Optional.empty();
        }
        BigDecimal n = BigDecimal.valueOf(values.size());
        BigDecimal sum = computeSum(values).orElseThrow();
        return Optional.of(values.stream()
                .map(value -> ((BigDecimal) coerceNumericText(value))
                        .multiply(n)
                        .subtract(sum)
                        .pow(2))
                .reduce(BigDecimal.ZERO, BigDecimal::add)
                .divide(n.pow(2).multiply(BigDecimal.valueOf(divisor)), new MathContext(500)));
    }

    private static StringBuilder formatRecent(List<Object> newestFirst) {
        Map<String, String> distinct = new LinkedHashMap<>();
        newestFirst.forEach(value -> distinct.putIfAbsent(toText(value), formatValue(value)));
        return new StringBuilder(distinct.values().stream().limit(3).collect(Collectors.joining(",", "[", "]")));
    }

    private static int getKindOrdinal(Object value) {
        return value instanceof Boolean ? 0 : value instanceof BigDecimal ? 1 : 2;
    }

    private static String toText(Object value) {
        return value instanceof BigDecimal number ? number.stripTrailingZeros().toPlainString() : value.toString();
    }

    private static String formatValue(Object value) {
        return value instanceof String ? "\"" + value + "\"" : toText(value);
    }
}
