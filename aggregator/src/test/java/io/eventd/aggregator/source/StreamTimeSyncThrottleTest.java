package io.eventd.aggregator.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StreamTimeSyncThrottleTest {
    @Test
    void syncsEveryFifthTickUnlessRequestedEarlier() {
        StreamTimeSyncThrottle throttle = new StreamTimeSyncThrottle();
        assertThat(IntStream.range(0, 12).filter(tick -> throttle.tryAcquire()).toArray())
                .containsExactly(0, 5, 10);
        throttle.requestImmediateSync();
        assertThat(IntStream.range(0, 6).filter(tick -> throttle.tryAcquire()).toArray())
                .containsExactly(0, 5);
    }
}
