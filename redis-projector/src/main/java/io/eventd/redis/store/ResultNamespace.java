package io.eventd.redis.store;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A set of a metric's results with at most one per group: a window, the running totals, the results of a trailing
 * window, or each group's latest result.
 */
public final class ResultNamespace {
    public static final ResultNamespace TOTAL = new ResultNamespace("total", null);

    /** The results of a trailing window. */
    public static final ResultNamespace CURRENT = new ResultNamespace("current", null);

    /** The keys of {@code keep: [latest]}. */
    public static final ResultNamespace LATEST = new ResultNamespace("latest", null);

    private final String name;
    private final @Nullable Long windowStart;

    private ResultNamespace(String name, @Nullable Long windowStart) {
        this.name = name;
        this.windowStart = windowStart;
    }

    /** Returns the window with this start, or {@link #TOTAL} if {@code start} is null. */
    public static ResultNamespace ofWindow(@Nullable Long start) {
        return start == null ? TOTAL : new ResultNamespace(start.toString(), start);
    }

    /** The inverse of {@link #toString}. */
    public static ResultNamespace parse(String name) {
        return Stream.of(TOTAL, CURRENT, LATEST)
                .filter(namespace -> namespace.name.equals(name))
                .findFirst()
                .orElseGet(() -> ofWindow(Long.valueOf(name)));
    }

    /** Null unless this namespace is a window. */
    public @Nullable Long windowStart() {
        return windowStart;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ResultNamespace namespace && name.equals(namespace.name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    /** The segment that identifies this namespace in keys. */
    @Override
    public String toString() {
        return name;
    }
}
