package io.eventd.engine.shuffle;

import static io.eventd.core.journal.CommitMarker.KEY_GROUP_COUNT;

import java.util.stream.IntStream;

/** The key groups of one subtask. The ranges equal those of Flink's KeyGroupRangeAssignment. */
public record KeyGroupAssignment(int subtaskIndex, int parallelism) {
    /** The subtask that owns this key group sums the event counters and writes the journal entries. */
    public static final int KEY_GROUP_ZERO = 0;

    /** Uses the upper 32 bits of {@code hash}. The lower bits select a page in the state tables. */
    public static int assignKeyGroup(long hash) {
        return (int) (((hash >>> 32) * KEY_GROUP_COUNT) >>> 32);
    }

    public int firstKeyGroup() {
        return computeFirstKeyGroup(subtaskIndex);
    }

    public int lastKeyGroup() {
        return computeFirstKeyGroup(subtaskIndex + 1) - 1;
    }

    public int[] listKeyGroups() {
        return IntStream.rangeClosed(firstKeyGroup(), lastKeyGroup()).toArray();
    }

    public boolean contains(int keyGroup) {
        return firstKeyGroup() <= keyGroup && keyGroup <= lastKeyGroup();
    }

    public boolean ownsKeyGroupZero() {
        return firstKeyGroup() == KEY_GROUP_ZERO;
    }

    private int computeFirstKeyGroup(int index) {
        return (index * KEY_GROUP_COUNT + parallelism - 1) / parallelism;
    }
}
