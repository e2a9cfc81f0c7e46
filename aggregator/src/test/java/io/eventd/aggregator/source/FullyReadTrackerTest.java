package io.eventd.aggregator.source;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FullyReadTrackerTest {
    private final FullyReadTracker tracker = new FullyReadTracker();

    @Test
    void emptyPartitionIsFullyReadAtEachCheck() {
        assertThat(tracker.getFullyReadTime(0)).isEqualTo(MIN_TIME);

        tracker.recordEndOffset(0, 1000, 0);
        tracker.recordEndOffset(0, 2000, 0);

        assertThat(tracker.getFullyReadTime(0)).isEqualTo(2000);
    }

    @Test
    void advancesInPartitionThatAlwaysHasLag() {
        tracker.recordEndOffset(10, 1000, 0);
        tracker.recordEndOffset(20, 2000, 9);
        assertThat(tracker.getFullyReadTime(9)).isEqualTo(MIN_TIME);
        assertThat(tracker.getFullyReadTime(10)).isEqualTo(1000);

        tracker.recordEndOffset(30, 3000, 15);
        assertThat(tracker.getFullyReadTime(29)).isEqualTo(1000);
        assertThat(tracker.getFullyReadTime(35)).isEqualTo(3000);
    }
}
