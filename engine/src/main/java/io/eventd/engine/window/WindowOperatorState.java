package io.eventd.engine.window;

import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.InputProgress;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.StageState;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The window stage's state other than its tables. Every key group stores a copy, because after rescaling any of them
 * can be the first of a subtask.
 *
 * @param epochFirstCheckpointId identifies the definition epoch that the state belongs to
 * @param watermarkByMetric keyed by {@link MetricContext#stateName()}
 * @param counters valid only in key group 0
 * @param readBackfillIds see {@link io.eventd.engine.watermark.BackfillTracker#getReadIds}
 */
record WindowOperatorState(
        long epochFirstCheckpointId,
        List<InputProgress> inputs,
        Map<String, Long> watermarkByMetric,
        EventCounters counters,
        Set<Long> readBackfillIds) {
    /** Part of the state key, so it must never change. */
    private static final String SINGLETON_NAME = "books";

    static WindowOperatorState restore(StageContext context) {
        byte[] json = context.state().getSingleton(context.keyGroups().firstKeyGroup(), SINGLETON_NAME);
        return json == null
                ? new WindowOperatorState(0, List.of(), Map.of(), EventCounters.ZERO, Set.of())
                : WindowOperatorStateCodec.decode(
                        json, context.getRestoredEpoch().sources().getFirst().topics());
    }

    void save(StageState stageState, KeyGroupAssignment keyGroups) {
        byte[] json = WindowOperatorStateCodec.encode(this);
        for (int keyGroup : keyGroups.listKeyGroups()) {
            stageState.putSingleton(keyGroup, SINGLETON_NAME, json);
        }
    }
}
