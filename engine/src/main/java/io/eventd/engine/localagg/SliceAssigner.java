package io.eventd.engine.localagg;

import io.eventd.core.Limits;
import io.eventd.core.config.Horizon;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.window.WindowAssigner;
import io.eventd.engine.state.Slice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Assigns each event to a {@link Slice} of one metric version's windows. The result is left in fields, to avoid an
 * allocation per event.
 */
abstract sealed class SliceAssigner {
    /** The slice of the last event, or null if the event is in no window. */
    @Nullable
    Slice slice;

    /** The end of the last event's earliest window, by which it is late. */
    long firstWindowEnd = Long.MAX_VALUE;

    /** @param horizons their steps divide the slices of a trailing window */
    static SliceAssigner of(MetricVersion metricVersion, List<Horizon> horizons, boolean followsLookup) {
        return switch (metricVersion.metric().window()) {
            case WindowSpec.Total total ->
                followsLookup
                        ? new ExpiringGlobalSliceAssigner(metricVersion.cutoverTime())
                        : new GlobalSliceAssigner(metricVersion.cutoverTime());
            case WindowSpec.Session session -> new SessionSliceAssigner(session.gapMillis());
            case WindowSpec.Fixed fixed -> new PaneSliceAssigner(metricVersion);
            case WindowSpec.Calendar calendar -> new PaneSliceAssigner(metricVersion);
            case WindowSpec.Trailing trailing -> new TrailingSliceAssigner(horizons, metricVersion.cutoverTime());
        };
    }

    abstract void assignSlice(long eventTime);

    /**
     * Returns {@link #slice} without the windows that end at or before {@code latenessCutoff}, or null if none remains.
     */
    @Nullable
    Slice dropExpiredWindows(long latenessCutoff) {
        return null;
    }

    private static sealed class GlobalSliceAssigner extends SliceAssigner {
        private static final Slice GLOBAL_SLICE = Slice.of(0);

        private final long cutoverTime;

        GlobalSliceAssigner(long cutoverTime) {
            this.cutoverTime = cutoverTime;
        }

        @Override
        void assignSlice(long eventTime) {
            slice = eventTime > cutoverTime ? GLOBAL_SLICE : null;
        }
    }

    /** After a lookup an event can be late even for a running total, so that the table's old versions can be deleted. */
    private static final class ExpiringGlobalSliceAssigner extends GlobalSliceAssigner {
        ExpiringGlobalSliceAssigner(long cutoverTime) {
            super(cutoverTime);
        }

        @Override
        void assignSlice(long eventTime) {
            super.assignSlice(eventTime);
            firstWindowEnd = eventTime + Limits.MAX_LOOKUP_AGE_MILLIS;
        }
    }

    /** For tumbling and sliding windows. It caches the bounds of the last pane, which most events share. */
    private static final class PaneSliceAssigner extends SliceAssigner {
        private final WindowAssigner windowAssigner;

        private final long firstCoveredWindow;

        /** After a backfill the earlier windows keep their results, so an event of theirs is late and not filtered out. */
        private final boolean judgesEarlierWindows;

        private long paneStart;
        private long paneEnd;

        PaneSliceAssigner(MetricVersion metricVersion) {
            windowAssigner = WindowAssigner.of(metricVersion.metric().window());
            firstCoveredWindow = windowAssigner.findLastWindowIndex(metricVersion.cutoverTime()) + 1;
            judgesEarlierWindows = metricVersion.backfill() != null;
        }

        @Override
        void assignSlice(long eventTime) {
            if (eventTime < paneStart || eventTime >= paneEnd) {
                long firstWindow = windowAssigner.findFirstWindowIndex(eventTime);
                long lastWindow = windowAssigner.findLastWindowIndex(eventTime);
                paneStart = Math.max(
                        windowAssigner.getWindowStart(lastWindow), windowAssigner.getWindowEnd(firstWindow - 1));
                paneEnd = Math.min(
                        windowAssigner.getWindowStart(lastWindow + 1), windowAssigner.getWindowEnd(firstWindow));
                slice = createCoveredSlice(firstWindow, lastWindow);
                if (judgesEarlierWindows) {
                    firstWindowEnd = windowAssigner.getWindowEnd(firstWindow);
                } else {
                    firstWindowEnd = slice == null ? Long.MAX_VALUE : windowAssigner.getWindowEnd(slice.firstWindow());
                }
            }
        }

        @Override
        @Nullable
        Slice dropExpiredWindows(long latenessCutoff) {
            return slice == null
                    ? null
                    : createCoveredSlice(windowAssigner.findFirstWindowIndex(latenessCutoff), slice.lastWindow());
        }

        private @Nullable Slice createCoveredSlice(long firstWindow, long lastWindow) {
            long coveredWindow = Math.max(firstWindow, firstCoveredWindow);
            return coveredWindow > lastWindow ? null : new Slice(coveredWindow, lastWindow);
        }
    }

    /**
     * Divides time into panes at the steps of all horizons, so that the events of a pane expire together from each.
     * The index of a slice is the start time of its pane.
     */
    private static final class TrailingSliceAssigner extends SliceAssigner {
        private final Horizon[] horizons;
        private final long cutoverTime;
        private long paneStart;
        private long paneEnd;

        TrailingSliceAssigner(List<Horizon> horizons, long cutoverTime) {
            this.horizons = horizons.toArray(Horizon[]::new);
            this.cutoverTime = cutoverTime;
        }

        @Override
        void assignSlice(long eventTime) {
            if (eventTime >= paneStart && eventTime < paneEnd) {
                return;
            }
            if (eventTime <= cutoverTime) {
                paneStart = Long.MIN_VALUE;
                paneEnd = cutoverTime + 1;
                slice = null;
                return;
            }
            paneStart = cutoverTime + 1;
            paneEnd = Long.MAX_VALUE;
            for (Horizon horizon : horizons) {
                long stepStart = horizon.findStep(eventTime) * horizon.stepMillis();
                paneStart = Math.max(paneStart, stepStart);
                paneEnd = Math.min(paneEnd, stepStart + horizon.stepMillis());
            }
            slice = Slice.of(paneStart);
        }
    }

    /**
     * Divides time into intervals of the session gap. A group's events in one interval are always in one session, so
     * they can be pre-aggregated.
     */
    private static final class SessionSliceAssigner extends SliceAssigner {
        private final long gapMillis;

        SessionSliceAssigner(long gapMillis) {
            this.gapMillis = gapMillis;
        }

        @Override
        void assignSlice(long eventTime) {
            long intervalIndex = Math.floorDiv(eventTime, gapMillis);
            if (slice == null || slice.firstWindow() != intervalIndex) {
                slice = Slice.of(intervalIndex);
            }
            firstWindowEnd = eventTime + gapMillis;
        }
    }
}
