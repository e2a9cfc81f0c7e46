package io.eventd.bench.baseline;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One metric of a pipeline file, in plain Java. Names and groups here need no escaping. */
record BaselineQuery(
        Metric metric, boolean requiresSymbol, @Nullable String by, List<BaselineAggregate> aggregates)
        implements Serializable {
    private static final Comparator<BaselineAccumulator> TOP_N_ORDER = Comparator.<BaselineAccumulator>comparingLong(
                    accumulator -> -accumulator.count)
            .thenComparing(accumulator -> accumulator.group);

    static BaselineQuery of(Metric metric) {
        boolean requiresSymbol = switch (metric.where()) {
            case null -> false;
            case "type = 'ORDER'" -> false;
            case "type = 'ORDER' and symbol is not null" -> true;
            default -> throw new IllegalArgumentException("The baselines cannot filter on " + metric.where());
        };
        return new BaselineQuery(
                metric,
                requiresSymbol,
                metric.by().isEmpty() ? null : metric.by().getFirst(),
                metric.values().stream()
                        .map(value -> BaselineAggregate.of(value.expression()))
                        .toList());
    }

    boolean matches(Order order) {
        return "ORDER".equals(order.type) && (!requiresSymbol || order.symbol != null);
    }

    /** Distinct users are counted in two stages, because a set in an accumulator would be rewritten for every event. */
    boolean countsUsers() {
        return aggregates.contains(BaselineAggregate.USERS);
    }

    /** Returns the event's accumulator for the first stage. */
    BaselineAccumulator toAccumulator(Order order) {
        String group = by == null ? Metric.GLOBAL : String.valueOf(order.getGroupField(by));
        return BaselineAccumulator.of(
                countsUsers() ? group + ":" + order.userId : group, 1, order.cents, order.timestamp - order.time);
    }

    /** Returns what a first-stage group contributes to the second stage of a distinct count. */
    static BaselineAccumulator toUserAccumulator(String groupAndUser) {
        return BaselineAccumulator.of(groupAndUser.substring(0, groupAndUser.indexOf(':')), 1, 0, 0);
    }

    /**
     * Flink and Kafka Streams also merge events that are exactly the gap apart, so their gap is one millisecond less.
     */
    static long inclusiveGapMillis(WindowSpec.Session session) {
        return session.gapMillis() - 1;
    }

    /** The offset from the end of a baseline's window to that of eventd's. See {@link #inclusiveGapMillis}. */
    long windowEndOffsetMillis() {
        return switch (metric.window()) {
            case WindowSpec.Session _ -> 1;
            case WindowSpec.Fixed _, WindowSpec.Calendar _, WindowSpec.Total _, WindowSpec.Trailing _ -> 0;
        };
    }

    static IllegalArgumentException createUnsupportedWindowError(WindowSpec window) {
        return new IllegalArgumentException("The baselines do not implement the window " + window);
    }

    List<BaselineAccumulator> selectTopN(Stream<BaselineAccumulator> groups) {
        return groups.sorted(TOP_N_ORDER)
                .limit(requireNonNull(metric.top()).n())
                .toList();
    }

    String formatResult(long start, long end, String group, BaselineAccumulator accumulator) {
        return formatRecord(start, end, group, formatValues(accumulator));
    }

    String formatTopN(long start, long end, List<BaselineAccumulator> topEntries) {
        String top = topEntries.stream()
                .map(topEntry -> "{\"dimensionValue\":\"" + topEntry.group + "\"," + formatValues(topEntry) + "}")
                .collect(joining(",", "\"top\":[", "]"));
        return formatRecord(start, end, Metric.GLOBAL, top);
    }

    String formatRetraction(long start, long end, String group) {
        return formatPrefix(start, end, group) + "null}";
    }

    private String formatRecord(long start, long end, String group, String payloadFields) {
        return formatPrefix(start, end, group) + "{" + payloadFields + "}}";
    }

    private String formatPrefix(long start, long end, String group) {
        return "{\"metric\":\"" + metric.name() + "\",\"dimensionValue\":\"" + group + "\",\"windowStart\":" + start
                + ",\"windowEnd\":" + end + ",\"payload\":";
    }

    /** The Kafka key of a result, which keeps its versions on one partition. */
    static String extractKey(String result) {
        return result.substring(0, result.indexOf(",\"payload\":"));
    }

    private String formatValues(BaselineAccumulator accumulator) {
        StringBuilder json = new StringBuilder();
        for (int index = 0; index < aggregates.size(); index++) {
            json.append(index == 0 ? "\"" : ",\"")
                    .append(metric.values().get(index).name());
            json.append("\":").append(aggregates.get(index).formatJson(accumulator));
        }
        return json.toString();
    }
}
