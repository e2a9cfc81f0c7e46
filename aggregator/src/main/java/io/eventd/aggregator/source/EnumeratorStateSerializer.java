package io.eventd.aggregator.source;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.FatalException;
import io.eventd.core.stored.StoredDefinitionHistory;
import java.util.List;
import java.util.Set;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import tools.jackson.databind.json.JsonMapper;

/** Stores the state of the enumerator as JSON. Its version follows that of the splits which it embeds. */
final class EnumeratorStateSerializer implements SimpleVersionedSerializer<EnumeratorState> {
    private static final int VERSION = 2;

    record StoredState(
            @JsonProperty("definitions") StoredDefinitionHistory definitions,
            @JsonProperty("known") Set<String> knownSplitIds,
            @JsonProperty("unassigned") List<PartitionSplitSerializer.StoredSplit> unassignedSplits) {
        static StoredState from(EnumeratorState state) {
            return new StoredState(
                    StoredDefinitionHistory.from(state.definitions()),
                    state.knownSplitIds(),
                    state.unassignedSplits().stream()
                            .map(PartitionSplitSerializer.StoredSplit::from)
                            .toList());
        }

        EnumeratorState toDomain() {
            return new EnumeratorState(
                    definitions.toDomain(),
                    knownSplitIds,
                    unassignedSplits.stream()
                            .map(PartitionSplitSerializer.StoredSplit::toDomain)
                            .toList());
        }
    }

    @Override
    public int getVersion() {
        return VERSION;
    }

    @Override
    public byte[] serialize(EnumeratorState state) {
        return JsonMapper.shared().writeValueAsBytes(StoredState.from(state));
    }

    @Override
    public EnumeratorState deserialize(int version, byte[] json) {
        if (version < 1 || version > VERSION) {
            throw FatalException.unsupportedFormat("The saved state", version, VERSION);
        }
        return JsonMapper.shared().readValue(json, StoredState.class).toDomain();
    }
}
