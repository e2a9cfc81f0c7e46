package io.eventd.engine.streams;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.KeyValueStore;
import io.eventd.engine.watermark.NodeProgress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.json.JsonMapper;

/**
 * A stream stage's state other than that of its operators. Every key group stores a copy, because after rescaling any of
 * them can be the first of a subtask.
 *
 * @param progressByOperator by state name, the progress of each input of each operator that has state
 * @param readBackfillIds see {@link io.eventd.engine.watermark.BackfillTracker#getReadIds}
 */
record StreamStageState(
        @JsonProperty("inputs") List<InputProgress> inputs,
        @JsonProperty("operators") Map<String, List<NodeProgress>> progressByOperator,
        @JsonProperty("readBackfills") Set<Long> readBackfillIds) {
    /** Part of the state key, so it must never change. */
    private static final String SINGLETON_NAME = "progress";

    static StreamStageState restore(StageContext context) {
        byte[] json = context.state().getSingleton(context.keyGroups().firstKeyGroup(), SINGLETON_NAME);
        return json == null
                ? new StreamStageState(List.of(), Map.of(), Set.of())
                : JsonMapper.shared().readValue(json, StreamStageState.class);
    }

    List<NodeProgress> getInputProgress(KeyedOperatorNode node) {
        return progressByOperator.getOrDefault(
                node.stateName(), Collections.nCopies(node.inputs().size(), NodeProgress.NONE));
    }

    void save(StageContext context) {
        byte[] json = JsonMapper.shared().writeValueAsBytes(this);
        for (int keyGroup : context.keyGroups().listKeyGroups()) {
            context.state().putSingleton(keyGroup, SINGLETON_NAME, json);
        }
    }

    /** Deletes the state of each operator that is not one of {@code retained}. */
    void dropRemovedOperators(StageContext context, List<KeyedOperatorNode> retained) {
        Set<String> removedNames = new HashSet<>(progressByOperator.keySet());
        retained.forEach(node -> removedNames.remove(node.stateName()));
        for (String stateName : removedNames) {
            context.state().dropTables(registryName -> registryName.startsWith(stateName + ":"));
            for (int keyGroup : context.keyGroups().listKeyGroups()) {
                removeKeys(context.state().contentStore(), keyGroup, OperatorContext.createKeyPrefix(stateName));
            }
        }
    }

    private static void removeKeys(KeyValueStore store, int keyGroup, byte[] prefix) {
        List<byte[]> stateKeys = new ArrayList<>();
        store.forEachKey(keyGroup, stateKey -> {
            if (stateKey.length >= prefix.length
                    && Arrays.equals(stateKey, 0, prefix.length, prefix, 0, prefix.length)) {
                stateKeys.add(stateKey);
            }
        });
        stateKeys.forEach(stateKey -> store.remove(keyGroup, stateKey));
    }
}
