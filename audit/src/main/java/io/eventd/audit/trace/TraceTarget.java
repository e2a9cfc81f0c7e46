package io.eventd.audit.trace;

import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.ReferenceWindowAssigner;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The rows to trace.
 *
 * @param resultGroups matches the groups of the result, of which a ranking has many
 * @param tracedGroups matches those of them whose rows are traced
 * @param windowStart null unless the metric's windows have a size
 */
public record TraceTarget(
        MetricVersionHistory history,
        Predicate<String> resultGroups,
        Predicate<String> tracedGroups,
        @Nullable Long windowStart) {

    /** Returns the number of windows that contain {@code time} and precede the traced one; empty if that excludes it. */
    OptionalLong countPrecedingWindows(long time) {
        ReferenceWindowAssigner assigner = history.assigner();
        if (assigner == null || windowStart == null) {
            return OptionalLong.of(0);
        }
        long windowIndex = assigner.findLastWindowIndex(windowStart);
        return time >= windowStart && time < assigner.getWindowEnd(windowIndex)
                ? OptionalLong.of(windowIndex - assigner.findFirstWindowIndex(time))
                : OptionalLong.empty();
    }
}
