package io.eventd.engine.operator;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.row.RowExpressions;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.state.ExpiryTimers;
import io.eventd.engine.state.SliceTableRegistry;
import io.eventd.engine.state.SortedListStore;
import io.eventd.engine.state.StageState;
import io.eventd.engine.watermark.NodeProgress;
import java.util.List;

/**
 * The runtime context of one keyed operator in one subtask. When an upgrade removes the operator, the stage deletes the
 * tables of {@link #getTableRegistry} and the entries under {@link #createKeyPrefix}.
 *
 * @param stateName identifies the operator in keyed state
 * @param restoredInputs the argument of the last call to {@link KeyedOperator#advance} before the restored checkpoint
 * @param maxBufferBytes the operator's share of the heap, for buffered rows and caches
 */
public record OperatorContext(
        String stateName,
        StageState state,
        KeyGroupAssignment keyGroups,
        List<NodeProgress> restoredInputs,
        RowExpressions expressions,
        long maxBufferBytes,
        RowCollector output) {
    public SliceTableRegistry getTableRegistry(String name) {
        return state.getTableRegistry(qualifyName(name));
    }

    /** The subtask's key groups share {@code maxCacheBytes} equally. */
    public SortedListStore createListStore(String name, int listsPerKey, long maxCacheBytes) {
        return new SortedListStore(
                state, qualifyName(name), listsPerKey, maxCacheBytes / keyGroups.listKeyGroups().length);
    }

    public ExpiryTimers createExpiryTimers(String name, long maxHeapBytes) {
        return new ExpiryTimers(state, qualifyName(name), keyGroups.listKeyGroups(), maxHeapBytes);
    }

    /** Returns the name in {@link #state} of one of the operator's table registries. */
    public String qualifyName(String name) {
        return stateName + ":" + name;
    }

    /** Returns the prefix of the keys that an operator may use in {@link StageState#contentStore()}. */
    public static byte[] createKeyPrefix(String stateName) {
        return ("\0#" + stateName + ":").getBytes(UTF_8);
    }
}
