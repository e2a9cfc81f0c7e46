package io.eventd.dashboard.query;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import io.eventd.redis.store.ResultNamespace;

/** How a metric's results are laid out in Redis. */
public enum KeyLayout {
    /** Windows that all groups share. */
    @JsonProperty("windows")
    WINDOWS,
    @JsonProperty("sessions")
    SESSIONS,
    @JsonProperty("totals")
    TOTALS,
    @JsonProperty("trailing")
    TRAILING,
    /** Only each group's newest window is kept. */
    @JsonProperty("latest")
    LATEST;

    public static KeyLayout of(Metric metric) {
        boolean keepsWindows = metric.retentionModes().contains(Metric.RetentionMode.WINDOWS);
        return switch (metric.window()) {
            case WindowSpec.Total _ -> TOTALS;
            case WindowSpec.Trailing _ -> TRAILING;
            case WindowSpec.Session _ -> keepsWindows ? SESSIONS : LATEST;
            case WindowSpec.Fixed _, WindowSpec.Calendar _ -> keepsWindows ? WINDOWS : LATEST;
        };
    }

    public boolean hasHistory() {
        return this == WINDOWS || this == SESSIONS;
    }

    /** Returns the only namespace of a layout without history. */
    public ResultNamespace getSingleNamespace() {
        return switch (this) {
            case TOTALS -> ResultNamespace.TOTAL;
            case TRAILING -> ResultNamespace.CURRENT;
            case LATEST -> ResultNamespace.LATEST;
            case WINDOWS, SESSIONS -> throw new IllegalStateException(this + " has a namespace for each window.");
        };
    }
}
