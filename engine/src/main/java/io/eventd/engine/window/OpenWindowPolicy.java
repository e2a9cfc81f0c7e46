package io.eventd.engine.window;

import io.eventd.core.journal.MetricVersion;
import io.eventd.core.window.GlobalWindowAssigner;
import io.eventd.core.window.WindowAssigner;

/**
 * Selects the open windows that a metric version emits. Of overlapping windows only the oldest open one is live: the
 * later ones hold a subset of its period, and each would multiply the output.
 */
final class OpenWindowPolicy {
    private final MetricVersion version;
    private final WindowAssigner windowAssigner;

    OpenWindowPolicy(MetricVersion version) {
        this.version = version;
        windowAssigner = GlobalWindowAssigner.forWindow(version.metric().window());
    }

    /** Returns the index of the last window to emit at {@code watermark}, whether it is closed or open. */
    long findLastWindowToEmit(long watermark, long liveWatermark) {
        long firstOpenWindow = windowAssigner.findFirstWindowIndex(watermark);
        if (!version.metric().live()) {
            return firstOpenWindow - 1;
        }
        if (!version.metric().window().overlaps()) {
            return Long.MAX_VALUE;
        }
        // The windows before the cutover do not exist.
        return Math.max(
                windowAssigner.findFirstWindowIndex(liveWatermark),
                windowAssigner.findLastWindowIndex(version.cutoverTime()) + 1);
    }
}
