package io.eventd.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.chaos.workload.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Events in time order for the chaos pipeline, with steps so small that the stream time follows each of them. Each
 * event has its own user, so a {@code visits} session closes for each one, and is published only once. Every fifth
 * record is invalid and becomes a dead letter.
 */
final class SequentialWorkload implements Workload {
    private static final List<String> TOPICS = List.of("chaos-orders", "chaos-imports");
    private static final Instant START_TIME = Instant.parse("1996-03-29T00:00:00Z");
    private static final Instant LATE_EVENT_TIME = START_TIME.minus(Duration.ofDays(2));
    private static final Duration TIME_STEP = Duration.ofSeconds(10);
    private static final int INVALID_RECORD_INTERVAL = 5;

    private final long onTimeEventCount;
    private long eventCount;

    SequentialWorkload() {
        this(Long.MAX_VALUE);
    }

    /** @param onTimeEventCount the number of events after which all events exceed the allowed lateness */
    SequentialWorkload(long onTimeEventCount) {
        this.onTimeEventCount = onTimeEventCount;
    }

    @Override
    public Message next() {
        long index = eventCount++;
        String value = index % INVALID_RECORD_INTERVAL == 0 ? "invalid JSON" : formatEvent(index);
        return new Message(TOPICS.get((int) (index % TOPICS.size())), value.getBytes(UTF_8));
    }

    private String formatEvent(long index) {
        Instant time = index < onTimeEventCount ? START_TIME.plus(TIME_STEP.multipliedBy(index)) : LATE_EVENT_TIME;
        return """
                {"id": "e%d", "type": "ORDER", "eventTime": %d, "userId": "user-%d", "amount": 1, "symbol": "BTC",
                 "status": "PAID", "ip": "10.0.0.1", "channel": "web", "attributes": {"latencyMs": 1}}
                """.formatted(index, time.toEpochMilli(), index);
    }
}
