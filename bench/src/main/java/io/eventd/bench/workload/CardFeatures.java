package io.eventd.bench.workload;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;

/** The metric of the trailing workload, for eventd and for Flink SQL. A card is a {@code userId}, and a merchant a {@code symbol}. */
public final class CardFeatures {
    public static final String METRIC = "card";

    /** From the shortest to the longest. */
    public static final List<Horizon> HORIZONS = List.of(
            new Horizon(Duration.ofMinutes(10), List.of(new Feature("payments10m", "count(*)"))),
            new Horizon(
                    Duration.ofHours(1),
                    List.of(
                            new Feature("payments1h", "count(*)"),
                            new Feature("spent1h", "sum(amount)"),
                            new Feature("merchants1h", "count(distinct symbol)"))),
            new Horizon(
                    Duration.ofHours(24),
                    List.of(
                            new Feature("payments24h", "count(*)"),
                            new Feature("spent24h", "sum(amount)"),
                            new Feature("largest24h", "max(amount)"))));

    private static final int STEPS_PER_HORIZON = 60;

    public record Horizon(Duration length, List<Feature> features) {
        /** eventd's default {@code step}. */
        public Duration step() {
            return length.dividedBy(STEPS_PER_HORIZON);
        }
    }

    /** One value. Its {@code aggregate} is valid in a pipeline file and in Flink SQL. */
    public record Feature(String name, String aggregate) {}

    private CardFeatures() {}

    static String formatMetricYaml() {
        String values = HORIZONS.stream()
                .flatMap(horizon -> horizon.features().stream()
                        .map(feature -> "%s: %s over (last %dm)"
                                .formatted(
                                        feature.name(),
                                        feature.aggregate(),
                                        horizon.length().toMinutes())))
                .collect(joining(", "));
        return "%s: {where: type = 'ORDER', by: userId, window: {last: %dm}, values: {%s}}"
                .formatted(METRIC, HORIZONS.getLast().length().toMinutes(), values);
    }
}
