package io.eventd.kafka;

import io.eventd.core.config.Pipeline;
import io.eventd.core.result.DeadLetter;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/** Reads a pipeline's committed dead letters. */
public final class DeadLetterTopic {
    private DeadLetterTopic() {}

    public static void readDeadLetters(
            Pipeline pipeline, TopicReader.EndOffsetMode endOffsetMode, Consumer<DeadLetter> action) {
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            reader.read(
                    reader.listPartitions(pipeline.deadLettersTopic()),
                    endOffsetMode,
                    record -> parseRecord(record).ifPresent(action));
        }
    }

    /** Logs a warning and returns empty if another program wrote {@code record}. */
    public static Optional<DeadLetter> parseRecord(ConsumerRecord<byte[], byte[]> record) {
        try {
            return Optional.of(DeadLetter.parse(record.value() == null ? new byte[0] : record.value()));
        } catch (JacksonException invalid) {
            LoggerFactory.getLogger(DeadLetterTopic.class)
                    .warn("The record at offset {} of {} is not a dead letter.", record.offset(), record.topic());
            return Optional.empty();
        }
    }
}
