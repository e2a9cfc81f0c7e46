package io.eventd.aggregator.source;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.FatalException;
import java.util.List;
import java.util.Objects;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** Stores a split as JSON. Version 1 lacks the nullable fields. */
final class PartitionSplitSerializer implements SimpleVersionedSerializer<PartitionSplit> {
    private static final int VERSION = 2;

    record StoredSplit(
            @JsonProperty("topic") String topic,
            @JsonProperty("partition") int partition,
            @JsonProperty("topicId") String topicId,
            @JsonProperty("startOffset") long startOffset,
            @JsonProperty("nextOffset") long nextOffset,
            @JsonProperty("joining") boolean awaitingInitialStreamTime,
            @JsonProperty("clock") StoredStreamTime streamTime,
            @JsonProperty("currentRulesOffset") @Nullable Long currentRulesOffset,
            @JsonProperty("leaderEpoch") @Nullable Integer leaderEpoch,
            @JsonProperty("snapshotEndOffset") @Nullable Long snapshotEndOffset,

            @JsonProperty("backfills") @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
            List<StoredBackfillPosition> backfills) {
        static StoredSplit from(PartitionSplit split) {
            return new StoredSplit(
                    split.topic(),
                    split.partition(),
                    split.topicId(),
                    split.startOffset(),
                    split.nextOffset(),
                    split.awaitingInitialStreamTime(),
                    StoredStreamTime.from(split.streamTimeState()),
                    split.currentRulesOffset(),
                    split.leaderEpoch(),
                    split.snapshotEndOffset(),
                    split.backfills().stream().map(StoredBackfillPosition::from).toList());
        }

        PartitionSplit toDomain() {
            return new PartitionSplit(
                    topic,
                    partition,
                    topicId,
                    startOffset,
                    nextOffset,
                    awaitingInitialStreamTime,
                    streamTime.toDomain(),
                    Objects.requireNonNullElse(currentRulesOffset, nextOffset),
                    leaderEpoch,
                    Objects.requireNonNullElse(snapshotEndOffset, 0L),
                    backfills == null
                            ? List.of()
                            : backfills.stream()
                                    .map(StoredBackfillPosition::toDomain)
                                    .toList());
        }
    }

    record StoredBackfillPosition(
            @JsonProperty("id") long backfillId,
            @JsonProperty("nextOffset") long nextOffset,
            @JsonProperty("finished") boolean finished,
            @JsonProperty("clock") StoredStreamTime streamTime) {

        static StoredBackfillPosition from(BackfillPosition position) {
            return new StoredBackfillPosition(
                    position.backfillId(),
                    position.nextOffset(),
                    position.finished(),
                    StoredStreamTime.from(position.streamTimeState()));
        }

        BackfillPosition toDomain() {
            return new BackfillPosition(backfillId, nextOffset, finished, streamTime.toDomain());
        }
    }

    @Override
    public int getVersion() {
        return VERSION;
    }

    @Override
    public byte[] serialize(PartitionSplit split) {
        return JsonMapper.shared().writeValueAsBytes(StoredSplit.from(split));
    }

    @Override
    public PartitionSplit deserialize(int version, byte[] json) {
        if (version < 1 || version > VERSION) {
            throw FatalException.unsupportedFormat("The saved state", version, VERSION);
        }
        return JsonMapper.shared().readValue(json, StoredSplit.class).toDomain();
    }
}
