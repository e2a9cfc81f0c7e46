package io.eventd.engine.window;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.InputProgress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The stored form of {@link WindowOperatorState}. State format 2 has {@code moment} where format 3 has {@code inputs}. */
final class WindowOperatorStateCodec {
    private WindowOperatorStateCodec() {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record StoredState(
            @JsonProperty("epoch") long epochFirstCheckpointId,
            @JsonProperty("moment") @Nullable StoredSingleInput singleInput,
            @JsonProperty("inputs") @Nullable List<InputProgress> inputs,
            @JsonProperty("closedThrough") Map<String, Long> watermarkByMetric,
            @JsonProperty("counts") EventCounters counters,

            @JsonProperty("readBackfills") @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
            Set<Long> readBackfillIds) {}

    record StoredSingleInput(
            @JsonProperty("clock") long streamTime,
            @JsonProperty("quiet") CheckpointProgress.@Nullable IdleAdvance idleAdvance) {}

    static byte[] encode(WindowOperatorState state) {
        return JsonMapper.shared()
                .writeValueAsBytes(new StoredState(
                        state.epochFirstCheckpointId(),
                        null,
                        state.inputs(),
                        state.watermarkByMetric(),
                        state.counters(),
                        state.readBackfillIds()));
    }

    /** @param singleSourceTopics the topics that state of format 2 was computed from */
    static WindowOperatorState decode(byte[] json, List<String> singleSourceTopics) {
        StoredState stored = JsonMapper.shared().readValue(json, StoredState.class);
        StoredSingleInput single = stored.singleInput();
        List<InputProgress> inputs = single == null
                ? Objects.requireNonNull(stored.inputs())
                : List.of(new InputProgress(singleSourceTopics, single.streamTime(), single.idleAdvance()));
        return new WindowOperatorState(
                stored.epochFirstCheckpointId(),
                inputs,
                stored.watermarkByMetric(),
                stored.counters(),
                Objects.requireNonNullElse(stored.readBackfillIds(), Set.of()));
    }
}
