package io.eventd.core.result;

import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a target retains one metric's results: its {@code ttl} and {@code keep} settings.
 *
 * @param ttl the lifetime of a windowed result from its Kafka timestamp, or null if it never expires
 * @param session true for session windows, where a group's latest result is the one that ends last
 */
public record RetentionPolicy(@Nullable Duration ttl, boolean keepsWindows, boolean keepsLatest, boolean session)
        implements Serializable {

    public static RetentionPolicy of(Metric metric) {
        return new RetentionPolicy(
                metric.ttl(),
                metric.retentionModes().contains(Metric.RetentionMode.WINDOWS),
                metric.retentionModes().contains(Metric.RetentionMode.LATEST),
                metric.window() instanceof WindowSpec.Session);
    }
}
