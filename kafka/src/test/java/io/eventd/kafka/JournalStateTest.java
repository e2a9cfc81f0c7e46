package io.eventd.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.EventCounters;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JournalStateTest {
    private final JournalState state = new JournalState();

    static CheckpointProgress createProgress(long checkpoint) {
        return new CheckpointProgress(
                checkpoint, 0, List.of(), 0, Map.of(), List.of(), EventCounters.ZERO, Map.of(), List.of());
    }

    @Test
    void commitsCheckpointOnlyWithProgressAndAllKeyGroups() {
        state.apply(createProgress(1));
        state.apply(new CommitMarker(10, 1, 0, 59));
        state.apply(new CommitMarker(11, 2, 60, 119));
        assertThat(state.getCommittedProgress()).isNull();

        state.apply(new CommitMarker(12, 2, 0, 59));
        assertThat(state.getCommittedProgress()).isNull();

        state.apply(createProgress(2));
        assertThat(state.getCommittedProgress()).isEqualTo(createProgress(2));
    }

    @Test
    void commitsEarlierCheckpointWhenOneSubtaskIsAhead() {
        for (int checkpoint = 1; checkpoint <= 3; checkpoint++) {
            state.apply(createProgress(checkpoint));
            state.apply(new CommitMarker(checkpoint, checkpoint, 0, 59));
        }
        state.apply(new CommitMarker(20, 2, 60, 119));
        assertThat(state.getCommittedProgress()).isEqualTo(createProgress(2));
        assertThat(state.getLatestProgress()).isEqualTo(createProgress(3));
    }

    @Test
    void returnsLastMarkerThatCoversKeyGroupAfterRescaling() {
        CommitMarker allKeyGroups = new CommitMarker(1, 1, 0, 119);
        CommitMarker middleKeyGroups = new CommitMarker(2, 2, 40, 79);
        state.apply(allKeyGroups);
        state.apply(middleKeyGroups);
        assertThat(List.of(39, 40, 79, 80))
                .map(state::getCommitMarker)
                .containsExactly(allKeyGroups, middleKeyGroups, middleKeyGroups, allKeyGroups);
    }

    @Test
    void commitsCheckpointOnlyWhenNoBacklogHoldsItsOutput() {
        JournalState state = new JournalState();
        for (long checkpoint = 1; checkpoint <= 3; checkpoint++) {
            state.apply(createProgress(checkpoint));
            state.apply(new CommitMarker(checkpoint, checkpoint, 0, 118));
        }
        state.apply(new CommitMarker(11, 1, 119, 119, 0, new CommitMarker.Backlog(1, List.of(4L))));
        state.apply(new CommitMarker(12, 2, 119, 119, 0, new CommitMarker.Backlog(1, List.of(8L))));
        assertThat(state.getCommittedProgress()).isNull();

        state.apply(new CommitMarker(13, 3, 119, 119, 0, new CommitMarker.Backlog(3, List.of(12L))));
        assertThat(state.getCommittedProgress()).isEqualTo(createProgress(2));
    }
}
