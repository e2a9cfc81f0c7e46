package io.eventd.bench.endtoend;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.core.FatalException;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.result.MetricRecord;
import io.eventd.kafka.TopicReader;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Verifies that each result of a card changes its payload, and that a card has at most one for each checkpoint. */
final class CardResultVerifier {
    private final TemporaryPipeline temporaryPipeline;

    // By card index.
    private final long[] lastCheckpointIds;
    private final @Nullable String[] lastPayloads;

    /** Millions of cards share a few payloads. */
    private final Map<String, String> distinctPayloads = new HashMap<>();

    private @Nullable Map<TopicPartition, Long> nextOffsets;
    private long newResultCount;

    CardResultVerifier(TemporaryPipeline temporaryPipeline, int cardCount) {
        this.temporaryPipeline = temporaryPipeline;
        lastCheckpointIds = new long[cardCount];
        lastPayloads = new String[cardCount];
    }

    /**
     * Verifies the results since the last call, and returns their number.
     *
     * @param expectedPayload every card's last payload, or null if it must be retracted
     */
    long verifyNewResults(@Nullable String expectedPayload) {
        newResultCount = 0;
        try (TopicReader reader = TopicReader.open(temporaryPipeline.clients())) {
            var partitions = reader.listPartitions(temporaryPipeline.pipeline().totalsTopic());
            var endOffsets = reader.fetchEndOffsets(partitions, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET);
            reader.read(
                    nextOffsets == null ? reader.fetchStartOffsets(partitions) : nextOffsets,
                    endOffsets,
                    this::verifyRecord);
            nextOffsets = endOffsets;
        }
        for (int cardIndex = 0; cardIndex < lastPayloads.length; cardIndex++) {
            if (!Objects.equals(lastPayloads[cardIndex], expectedPayload)) {
                throw new FatalException("The last payload of card " + cardIndex + " is " + lastPayloads[cardIndex]
                        + ", and not " + expectedPayload + ".");
            }
        }
        return newResultCount;
    }

    private void verifyRecord(ConsumerRecord<byte[], byte[]> record) {
        if (record.value() == null) {
            // The tombstone that follows a retraction.
            return;
        }
        MetricRecord result = MetricRecord.parse(record.value());
        int cardIndex = Integer.parseInt(result.dimensionValue().substring(ExpiryInput.CARD_PREFIX.length()));
        long checkpointId = Long.parseLong(new String(
                record.headers().lastHeader(CommitMarker.CHECKPOINT_HEADER).value(), US_ASCII));
        if (checkpointId <= lastCheckpointIds[cardIndex]) {
            throw new FatalException("Checkpoint " + checkpointId + " has a second result for its group: " + result);
        }
        String payload = result.payload();
        if (Objects.equals(payload, lastPayloads[cardIndex])) {
            throw new FatalException("A result repeats its group's last payload: " + result);
        }
        lastCheckpointIds[cardIndex] = checkpointId;
        lastPayloads[cardIndex] = payload == null ? null : distinctPayloads.computeIfAbsent(payload, _ -> payload);
        newResultCount++;
    }
}
