package io.eventd.aggregator.operator;

import static io.eventd.core.journal.CommitMarker.KEY_GROUP_COUNT;

import io.eventd.engine.shuffle.ShuffleMessage;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/**
 * Routes a shuffle message to the key group in its header. Each key group has exactly one Flink key: the smallest
 * non-negative integer that Flink assigns to it. Keyed state is stored under these keys, so they must not change.
 */
public final class KeyGroupKeySelector implements KeySelector<byte[], Integer> {
    private static final long serialVersionUID = 1;
    private static final Integer[] KEYS = new Integer[KEY_GROUP_COUNT];

    static {
        for (int key = 0, assignedCount = 0; assignedCount < KEY_GROUP_COUNT; key++) {
            int keyGroup = KeyGroupRangeAssignment.assignToKeyGroup(key, KEY_GROUP_COUNT);
            if (KEYS[keyGroup] == null) {
                KEYS[keyGroup] = key;
                assignedCount++;
            }
        }
    }

    static Integer getFlinkKey(int keyGroup) {
        return KEYS[keyGroup];
    }

    @Override
    public Integer getKey(byte[] message) {
        return getFlinkKey(ShuffleMessage.readKeyGroup(message));
    }
}
