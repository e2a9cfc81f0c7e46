package io.eventd.cli.scaffold;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;

import io.eventd.core.config.CalendarDuration;
import io.eventd.core.event.Event;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How far the sampled events are behind the stream time of their partition. */
record Disorder(long p99Millis, long maxMillis) {
    private static final List<String> DURATIONS = List.of(
            "2s", "5s", "10s", "30s", "1m", "2m", "5m", "10m", "30m", "1h", "2h", "6h", "12h", "1d", "2d", "7d", "30d");

    /** Every window waits for out-of-order, so greater disorder is left to lateness. */
    private static final long MAX_OUT_OF_ORDER_MILLIS = 60_000;

    private static final long MIN_LATENESS_MILLIS = 60_000;

    /** Applies the engine's stream time rules, so that an outlier does not count as disorder of all later events. */
    static Disorder measure(SourceSample sample, Map<Integer, Long> timesByEvent) {
        Map<Integer, PartitionStreamTime> streamTimes = new HashMap<>();
        Event event = new Event(0);
        long[] delays = new long[timesByEvent.size()];
        int delayCount = 0;
        for (Map.Entry<Integer, Long> time : timesByEvent.entrySet()) {
            event.eventTime = time.getValue();
            long streamTime = streamTimes
                    .computeIfAbsent(
                            sample.events().get(time.getKey()).partition(),
                            _ -> new PartitionStreamTime(PartitionStreamTime.State.INITIAL, () -> MAX_TIME))
                    .advanceForEvent(event, -1, parseMillis(DURATIONS.getLast()));
            delays[delayCount++] = Math.max(streamTime, event.eventTime) - event.eventTime;
        }
        Arrays.sort(delays);
        return new Disorder(delays[Math.ceilDiv(99 * delays.length, 100) - 1], delays[delays.length - 1]);
    }

    String suggestOutOfOrder() {
        return roundUp(Math.min(p99Millis, MAX_OUT_OF_ORDER_MILLIS));
    }

    /** Leaves a margin, since the sample is unlikely to contain the greatest delay. */
    String suggestLateness() {
        return roundUp(Math.max(2 * maxMillis, MIN_LATENESS_MILLIS));
    }

    private static String roundUp(long millis) {
        return DURATIONS.stream()
                .filter(duration -> parseMillis(duration) >= millis)
                .findFirst()
                .orElse(DURATIONS.getLast());
    }

    private static long parseMillis(String duration) {
        return CalendarDuration.parse(duration).toExactMillis();
    }
}
