package io.eventd.bench.feature;

import io.eventd.bench.environment.BenchmarkTarget;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.workload.DatasetProfile;
import io.eventd.bench.workload.InputDataset;
import java.io.IOException;
import java.util.Locale;

/** A metric that differs from {@link #COUNT} in one setting. All scenarios group by user. */
public enum FeatureScenario {
    COUNT("window: 1m, values: {n: count(*)}"),
    SLIDING("window: {size: 5m, slide: 1m}, values: {n: count(*)}"),
    CALENDAR("window: {size: 1d, zone: Europe/Berlin}, values: {n: count(*)}"),
    SESSION("window: {gap: 10s}, values: {n: count(*)}"),
    TOTAL("values: {n: count(*)}"),
    COUNT_DISTINCT(formatOneValue("count(distinct symbol)")),
    COUNT_DISTINCT_PAIRS(formatOneValue("count(distinct symbol, channel)")),
    SUM_DISTINCT(formatOneValue("sum(distinct amount)")),
    APPROX_COUNT_DISTINCT(formatOneValue("approx_count_distinct(symbol)")),
    SUM_AVG(formatTwoValues("sum(amount)", "avg(amount)")),
    MIN_MAX(formatTwoValues("min(amount)", "max(amount)")),
    BOOL_AND_OR(formatTwoValues("bool_and(amount > 5)", "bool_or(amount > 995)")),
    STDDEV(formatOneValue("stddev(amount)")),
    PERCENTILE(formatOneValue("percentile(amount, 0.99)")),
    FIRST_LAST(formatTwoValues("first(symbol)", "last(symbol)")),
    MIN_BY_MAX_BY(formatTwoValues("min_by(symbol, amount)", "max_by(symbol, amount)")),
    RECENT(formatOneValue("recent(symbol, 3)")),
    FILTER(formatOneValue("count(amount) filter (where status = 'SUCCESS')")),
    HAVING(COUNT.settings + ", having: n > 30"),
    TOP(COUNT.settings + ", top: {n: 10, by: n}"),
    LIVE(COUNT.settings + ", emit: live"),
    KEEP(COUNT.settings + ", keep: [latest]"),
    DEDUPE(COUNT.settings),
    CSV(COUNT.settings),
    AVRO(COUNT.settings),
    PROTOBUF(COUNT.settings),
    NESTED_JSON(COUNT.settings);

    private final String settings;

    FeatureScenario(String settings) {
        this.settings = settings;
    }

    private static String formatOneValue(String expression) {
        return "window: 1m, values: {a: \"%s\"}".formatted(expression);
    }

    private static String formatTwoValues(String first, String second) {
        return "window: 1m, values: {a: \"%s\", b: \"%s\"}".formatted(first, second);
    }

    DatasetProfile datasetProfile() {
        return switch (this) {
            case CSV -> DatasetProfile.CSV;
            case AVRO -> DatasetProfile.AVRO;
            case PROTOBUF -> DatasetProfile.PROTOBUF;
            case NESTED_JSON -> DatasetProfile.NESTED;
            default -> DatasetProfile.PLAIN;
        };
    }

    /** The metric's filter drops the final events, whose windows would never close. */
    public TemporaryPipeline createPipeline(BenchmarkTarget target, InputDataset input) throws IOException {
        DatasetProfile profile = input.profiles().getFirst();
        return target.createPipeline(
                input.formatSourceYaml(profile) + (this == DEDUPE ? ", dedupe: {fields: [id], within: 1m}" : ""),
                "feature: {where: %1$stype = 'ORDER', by: %1$suserId, %2$s}"
                        .formatted(profile.fieldPrefix(), settings));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
