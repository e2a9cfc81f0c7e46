package io.eventd.engine.window;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.config.Horizon;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.Slice;
import io.eventd.engine.trailing.TrailingEmitter;
import io.eventd.engine.trailing.TrailingState;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;

/**
 * Processes a trailing window, whose watermark is the time as of which it is computed. At a barrier the key groups
 * advance to that time in turn, until the budget of results is used. The others keep their changes for a later barrier,
 * so each result is right for the time that it states.
 */
final class TrailingWindowProcessor implements WindowProcessor {
    /** The trailing windows of a job share this fraction of the heap equally. With their unused capacity, the caches can take twice as much. */
    private static final int CACHE_HEAP_DIVISOR = 8;

    private final TrailingState state;
    private final TrailingEmitter emitter;
    private final int[] keyGroups;
    private final List<Horizon> horizons;
    private final long cutoverTime;
    private final long maxGroupsPerBarrier;

    private int nextKeyGroupIndex;
    private OptionalLong laggingTime = OptionalLong.empty();

    TrailingWindowProcessor(MetricContext context, StageContext stage, TrailingEmitter emitter, long restoredTime) {
        this.emitter = emitter;
        long trailingMetricCount = stage.job().epoch().findTrailingMetricNames().size();
        state = new TrailingState(
                context, stage.state(), stage.maxHeapBytes() / CACHE_HEAP_DIVISOR / trailingMetricCount, restoredTime);
        keyGroups = context.keyGroups().listKeyGroups();
        horizons = context.compiled().listHorizons();
        cutoverTime = context.metricVersion().cutoverTime();
        // A ranking needs all key groups at the same time.
        maxGroupsPerBarrier =
                context.metric().top() == null ? stage.outputLimits().maxResultsPerMetric() : Long.MAX_VALUE;
    }

    @Override
    public void addPartials(int keyGroup, Slice slice, ByteReader partials) {
        state.addPartials(keyGroup, slice.firstWindow(), partials);
    }

    @Override
    public long getLastWindowEnd(long eventTime) {
        Horizon longest = horizons.getFirst();
        return longest.getExpiryTime(longest.findStep(eventTime));
    }

    /** Every horizon must start after the cutover time, or it would lack events. */
    @Override
    public boolean publishesAt(long watermark) {
        return horizons.stream().allMatch(horizon -> horizon.getStartTime(watermark) > cutoverTime);
    }

    @Override
    public void advanceWatermark(long watermark, long liveWatermark, long latenessCutoff) {
        if (!publishesAt(watermark)) {
            holdOutput(watermark);
            return;
        }
        state.beginBarrier(watermark);
        int advancedCount = 0;
        for (long groupCount = 0;
                advancedCount < keyGroups.length && groupCount < maxGroupsPerBarrier;
                advancedCount++) {
            groupCount += state.advanceAndPublish(keyGroups[nextKeyGroupIndex], emitter);
            nextKeyGroupIndex = (nextKeyGroupIndex + 1) % keyGroups.length;
        }
        laggingTime = advancedCount < keyGroups.length ? deferKeyGroups() : OptionalLong.empty();
    }

    /** Updates the state at a barrier, and leaves the results to the next {@link #advanceWatermark}. */
    @Override
    public void holdOutput(long watermark) {
        state.beginBarrier(watermark);
        for (int keyGroup : keyGroups) {
            if (watermark == MIN_TIME) {
                // Most of these events may be outside every horizon once the time is known.
                state.deferKeyGroup(keyGroup);
            } else {
                state.advanceWithoutPublishing(keyGroup);
            }
        }
        laggingTime = OptionalLong.empty();
    }

    /** Returns the least time as of which a key group is published, or empty if none has a change. */
    private OptionalLong deferKeyGroups() {
        for (int keyGroup : keyGroups) {
            state.deferKeyGroup(keyGroup);
        }
        return Arrays.stream(keyGroups)
                .boxed()
                .flatMapToLong(keyGroup -> state.findLaggingTime(keyGroup).stream())
                .min();
    }

    @Override
    public OptionalLong findLaggingWatermark() {
        return laggingTime;
    }

    @Override
    public void emitAllAgain(long latenessCutoff) {
        Arrays.stream(keyGroups).forEach(state::markUnpublished);
    }
}
