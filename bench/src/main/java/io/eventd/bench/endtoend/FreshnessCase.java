package io.eventd.bench.endtoend;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.eventd.bench.workload.CardFeatures;
import io.eventd.bench.workload.Workload;
import io.eventd.core.result.MetricRecord;
import io.eventd.redis.client.ResultReader;
import java.util.List;
import java.util.Locale;

/** A pipeline of the {@link EndToEndLatencyBenchmark}, with the probe events that it measures. */
public enum FreshnessCase {
    WINDOWS("The default pipeline and two probe metrics"),
    /** Each probe is the first payment of a new card, so its result queues with those of the load. */
    TRAILING("The card features of the trailing workload");

    /** The short window's size is chosen not to synchronize with the checkpoint interval. */
    private static final String PROBE_METRICS = LiveLoad.PROBE_METRIC
            + "short: {where: type = 'ORDER', by: channel, window: 370ms, values: {n: count(*)}}\n";

    private static final String PROBE_CARD_PREFIX = "probe-";

    /** A send time outside every measured range. */
    private static final long NOT_MEASURED = 0;

    private final String description;

    /** One row of the report: what the measured event does, and to which metrics. */
    record Cause(String description, List<String> metrics) {}

    FreshnessCase(String description) {
        this.description = description;
    }

    String description() {
        return description;
    }

    String formatMetricsYaml() {
        return switch (this) {
            case WINDOWS -> Workload.DEFAULT.metricsYaml() + PROBE_METRICS;
            case TRAILING -> Workload.TRAILING.metricsYaml();
        };
    }

    List<Cause> listCauses() {
        return switch (this) {
            case WINDOWS ->
                List.of(
                        new Cause("changes a live window", List.of(LiveLoad.PROBE_METRIC_NAME)),
                        new Cause("closes a window of four groups", List.of("short")),
                        new Cause(
                                "closes a minute of the default pipeline",
                                List.of("order-count", "avg-latency", "hot-product")));
            case TRAILING -> List.of(new Cause("changes a card's features", List.of(CardFeatures.METRIC)));
        };
    }

    String formatProbe(long nowMillis) {
        return switch (this) {
            case WINDOWS -> "{\"type\":\"PROBE\",\"eventTime\":" + nowMillis + "}";
            case TRAILING ->
                "{\"type\":\"ORDER\",\"eventTime\":" + nowMillis + ",\"userId\":\"" + PROBE_CARD_PREFIX + nowMillis
                        + "\",\"amount\":1,\"symbol\":\"BTC\"}";
        };
    }

    /** The load changes tens of thousands of cards a second, whose records the harness must not retain. */
    boolean isMeasured(byte[] recordJson) {
        return this == WINDOWS || new String(recordJson, US_ASCII).contains(PROBE_CARD_PREFIX);
    }

    /** Returns when the event that caused {@code result} was sent. Only the first version of a probe's result counts. */
    long computeSendTime(MetricRecord result, long outOfOrderMillis) {
        if (this == TRAILING) {
            long sendTime = Long.parseLong(result.dimensionValue().substring(PROBE_CARD_PREFIX.length()));
            long firstExpiry =
                    sendTime + CardFeatures.HORIZONS.getFirst().length().toMillis();
            return requireNonNull(result.windowEnd()) < firstExpiry ? sendTime : NOT_MEASURED;
        }
        if (result.metric().equals(LiveLoad.PROBE_METRIC_NAME)) {
            return result.closed() ? NOT_MEASURED : Long.parseLong(result.dimensionValue());
        }
        // The event that closes a window is sent at the window's end plus out-of-order.
        return requireNonNull(result.windowEnd()) + outOfOrderMillis;
    }

    /** Returns true once Redis holds the results of every event that was sent by {@code timeMillis}. */
    boolean hasResultsThrough(ResultReader reader, long timeMillis, long outOfOrderMillis) {
        return switch (this) {
            case WINDOWS -> reader.readWatermark().orElse(Long.MIN_VALUE) >= timeMillis - outOfOrderMillis;
            case TRAILING -> reader.readAsOfTime(CardFeatures.METRIC).orElse(Long.MIN_VALUE) > timeMillis;
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
