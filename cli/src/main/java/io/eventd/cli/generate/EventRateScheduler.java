package io.eventd.cli.generate;

import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;

/** Limits the rate at which events are generated, and assigns their event times. */
public final class EventRateScheduler {
    public static final int UNLIMITED_RATE = 0;

    /** At a high rate, waking up for each event would cost more than generating it. */
    private static final long MIN_SLEEP_NANOS = 2_000_000;

    private final long eventCount;
    private final int eventsPerSecond;
    private final LongUnaryOperator eventTimeFunction;

    private EventRateScheduler(long eventCount, int eventsPerSecond, LongUnaryOperator eventTimeFunction) {
        this.eventCount = eventCount;
        this.eventsPerSecond = eventsPerSecond;
        this.eventTimeFunction = eventTimeFunction;
    }

    /** Each event gets the wall-clock time at which it is generated. */
    public static EventRateScheduler forWallClock(long eventCount, int eventsPerSecond) {
        return new EventRateScheduler(eventCount, eventsPerSecond, _ -> System.currentTimeMillis());
    }

    /**
     * Event times are evenly spaced over {@code durationMillis} from {@code fromMillis}, regardless of the wall clock.
     */
    public static EventRateScheduler forTimeRange(
            long eventCount, int eventsPerSecond, long fromMillis, long durationMillis) {
        return new EventRateScheduler(
                eventCount,
                eventsPerSecond,
                eventIndex -> fromMillis + (long) ((double) eventIndex * durationMillis / eventCount));
    }

    /** Calls {@code emitter} with each event time at the configured rate, and {@code beforeSleep} before each sleep. */
    public void emitEvents(LongConsumer emitter, Runnable beforeSleep) {
        long startNanos = System.nanoTime();
        for (long eventIndex = 0;
                eventIndex < eventCount && !Thread.currentThread().isInterrupted();
                eventIndex++) {
            long delayNanos = eventsPerSecond == UNLIMITED_RATE
                    ? 0
                    : (long) (eventIndex * 1e9 / eventsPerSecond) - (System.nanoTime() - startNanos);
            if (delayNanos > 0) {
                beforeSleep.run();
                LockSupport.parkNanos(Math.max(delayNanos, MIN_SLEEP_NANOS));
            }
            emitter.accept(eventTimeFunction.applyAsLong(eventIndex));
        }
    }
}
