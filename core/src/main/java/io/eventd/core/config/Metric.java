package io.eventd.core.config;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The configuration of one metric. Expressions are kept as source text.
 *
 * @param from the names of the sources and streams whose union it aggregates; never empty
 * @param live whether open windows are published; always true for a running total or a trailing window
 * @param ttl the time to live of a result, or null if results never expire
 * @param retentionModes the {@code keep} setting
 */
public record Metric(
        String name,
        List<String> from,
        @Nullable String where,
        List<String> by,
        WindowSpec window,
        List<NamedExpression> values,
        @Nullable String having,
        @Nullable Top top,
        boolean live,
        long latenessMillis,
        @Nullable Duration ttl,
        Set<RetentionMode> retentionModes)
        implements Serializable {

    /** The group key of a metric without {@code by}, and the partition key of a top N without {@code per}. */
    public static final String GLOBAL = "global";

    /** The {@code dimension} of this metric's records. */
    public String dimension() {
        List<String> names = top == null ? by : top.per();
        return names.isEmpty() ? GLOBAL : String.join(":", names);
    }

    /**
     * Selects the top {@code n} groups by the value named {@code by}. {@code per} is a subset of the metric's {@code
     * by}. The greatest values rank first, unless {@code ascending} is true.
     */
    public record Top(int n, String by, List<String> per, boolean ascending) implements Serializable {}

    public enum RetentionMode {
        WINDOWS,
        LATEST
    }
}
