package io.eventd.redis.client;

import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.window.WindowAssigner;
import java.util.Optional;

/** Selects the open window that a query for the current window reads. */
public final class CurrentWindow {
    /** The value of the query parameter and of the command-line option. */
    public static final String NAME = "current";

    private CurrentWindow() {}

    /** Returns why Redis does not hold the current window of {@code metric}, or empty if it does. */
    public static Optional<String> findUnavailableReason(Metric metric) {
        return switch (metric.window()) {
            case WindowSpec.Total _, WindowSpec.Trailing _ -> Optional.empty();
            case WindowSpec.Session _ ->
                Optional.of(metric.name() + " has sessions, whose bounds differ for each group");
            case WindowSpec.Fixed _, WindowSpec.Calendar _ -> {
                if (!metric.live()) {
                    yield Optional.of(metric.name() + " publishes a window only when it closes; set `emit: live`");
                }
                yield metric.retentionModes().contains(Metric.RetentionMode.WINDOWS)
                        ? Optional.empty()
                        : Optional.of(metric.name() + " keeps one result per group; add `windows` to its `keep`");
            }
        };
    }

    /**
     * Returns the index of the tumbling window that contains {@code nowMillis}. A sliding metric publishes only the
     * oldest of its open windows, so its watermark selects the window.
     */
    public static long findWindowIndex(ResultReader reader, Metric metric, long nowMillis) {
        long time = metric.window().overlaps()
                ? Math.min(nowMillis, reader.readWatermark(metric.name()).orElse(nowMillis))
                : nowMillis;
        return WindowAssigner.of(metric.window()).findFirstWindowIndex(time);
    }
}
