package io.eventd.cli.inspect;

import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.window.WindowAssigner;
import io.eventd.redis.store.RedisKeys;
import java.time.Duration;
import java.util.Locale;
import java.util.OptionalLong;

/** Describes a metric's fan-out and its estimated Redis memory, for {@code eventd check}. */
public final class MetricCostFormatter {
    /** Redis's own bytes for a key with an expiry, its version and its index entry, as measured on Redis 7. */
    private static final int OVERHEAD_BYTES = 350;

    private static final int ASSUMED_GROUP_BYTES = 16;
    private static final int ASSUMED_VALUE_BYTES = 8;
    private static final int WINDOW_START_BYTES = "1700000000000:".length();

    /** What a {@code latest} key adds: the rest of the record, and the group's entry in the expiries. */
    private static final int LATEST_EXTRA_BYTES = 300;

    /** Calendar windows differ in length, so their slide is averaged over this many. */
    private static final int SAMPLED_WINDOWS = 12;

    private final Metric metric;
    private final long resultBytes;

    private MetricCostFormatter(String pipelineName, Metric metric) {
        this.metric = metric;
        int keyBytes =
                new RedisKeys(pipelineName).resultKeyPrefix(metric.name()).length() + WINDOW_START_BYTES;
        // The group is part of the key, of the versions hash and of the index.
        resultBytes = OVERHEAD_BYTES + keyBytes + 3 * ASSUMED_GROUP_BYTES + estimatePayloadBytes(metric);
    }

    public static String formatCost(String pipelineName, Metric metric) {
        return metric.name() + ": " + new MetricCostFormatter(pipelineName, metric).formatFanOutAndMemory();
    }

    private static long estimatePayloadBytes(Metric metric) {
        long valueBytes = metric.values().stream()
                .mapToLong(value -> value.name().length() + "\"\":,".length() + ASSUMED_VALUE_BYTES)
                .sum();
        Metric.Top top = metric.top();
        return top == null
                ? valueBytes
                : top.n() * (valueBytes + "{\"dimensionValue\":\"\"},".length() + ASSUMED_GROUP_BYTES);
    }

    private String formatFanOutAndMemory() {
        return switch (metric.window()) {
            case WindowSpec.Total _ -> "each event is in 1 total; " + formatMemory(OptionalLong.of(1));
            case WindowSpec.Trailing _ -> "each event is in 1 result; " + formatMemory(OptionalLong.of(1));
            case WindowSpec.Session session ->
                "each event is in 1 session; " + formatMemory(countStoredWindows(session.gapMillis()));
            case WindowSpec.Fixed _, WindowSpec.Calendar _ -> {
                WindowAssigner assigner = WindowAssigner.of(metric.window());
                long start = assigner.getWindowStart(0);
                long fanOut = 1 - assigner.findFirstWindowIndex(start);
                long slideMillis = (assigner.getWindowStart(SAMPLED_WINDOWS) - start) / SAMPLED_WINDOWS;
                yield "each event is in " + DisplayFormats.formatCount(fanOut, "window") + "; "
                        + formatMemory(countStoredWindows(slideMillis));
            }
        };
    }

    /** Returns how many windows of a continuously active group are in Redis, or empty if they never expire. */
    private OptionalLong countStoredWindows(long periodMillis) {
        Duration ttl = metric.ttl();
        if (!metric.retentionModes().contains(Metric.RetentionMode.WINDOWS)) {
            return OptionalLong.of(0);
        }
        return ttl == null
                ? OptionalLong.empty()
                : OptionalLong.of(Math.ceilDiv(ttl.toMillis(), periodMillis) + (metric.live() ? 1 : 0));
    }

    private String formatMemory(OptionalLong windowKeyCount) {
        String unit = metric.top() == null ? "group" : "ranking";
        if (windowKeyCount.isEmpty()) {
            return "Redis grows without limit, by about " + formatBytes((double) resultBytes)
                    + " for each window of each " + unit;
        }
        int latestKeyCount = metric.retentionModes().contains(Metric.RetentionMode.LATEST) ? 1 : 0;
        long keyCount = windowKeyCount.getAsLong() + latestKeyCount;
        return "Redis holds up to " + DisplayFormats.formatCount(keyCount, "key") + ", about "
                + formatBytes((double) keyCount * resultBytes + latestKeyCount * LATEST_EXTRA_BYTES) + ", for each "
                + unit;
    }

    private static String formatBytes(double bytes) {
        return bytes < 1e6
                ? String.format(Locale.ROOT, "%.1f kB", bytes / 1e3)
                : String.format(Locale.ROOT, "%,.1f MB", bytes / 1e6);
    }
}
