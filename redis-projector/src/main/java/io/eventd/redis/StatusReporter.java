package io.eventd.redis;

import io.eventd.core.FatalException;
import io.eventd.kafka.DeadLetterTopic;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import io.eventd.kafka.status.KafkaStatus;
import io.eventd.kafka.status.KafkaStatusReader;
import io.eventd.kafka.status.PipelineStatus;
import io.eventd.kafka.status.PipelineStatus.RedisStatus;
import io.eventd.projector.Worker;
import io.eventd.redis.store.StatusReport;
import io.eventd.redis.store.StatusReport.DeadLetterSummary;
import io.eventd.redis.store.StoredOffsets;
import io.eventd.redis.store.WriteErrors;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a {@link StatusReport} to Redis every second. Results do not depend on it, so its errors are only logged. */
final class StatusReporter implements Worker {
    private static final Logger LOG = LoggerFactory.getLogger(StatusReporter.class);
    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(1);
    private static final Duration ERROR_BACKOFF = Duration.ofMinutes(1);
    private static final int MAX_DEAD_LETTERS = 20;

    /** Each dead letter may be followed by a transaction marker, which also takes an offset. */
    private static final int MAX_LOOKBACK_OFFSETS = 2 * MAX_DEAD_LETTERS;

    private final RedisContext context;
    private final KafkaStatusReader statusReader;
    private final FlowTracker flowTracker = new FlowTracker();
    private final Deque<DeadLetterSummary> deadLetters = new ArrayDeque<>();
    private final Map<TopicPartition, Long> nextDeadLetterOffsets = new HashMap<>();

    StatusReporter(RedisContext context) {
        this.context = context;
        statusReader = KafkaStatusReader.open(context.pipeline());
    }

    @Override
    public Duration runOnce() {
        try {
            String json = createReport().toJson();
            context.redis().commands().set(context.keys().statusKey(), json);
            return REPORT_INTERVAL;
        } catch (FatalException e) {
            LOG.warn("The projector cannot report the pipeline's status to the dashboard. {}", e.getMessage());
            return ERROR_BACKOFF;
        }
    }

    private StatusReport createReport() {
        readNewDeadLetters();
        KafkaStatus kafka = statusReader.readStatus();
        StoredOffsets stored = context.readStoredOffsets();
        String watermark = context.redis().commands().get(context.keys().watermarkKey());
        RedisStatus redis = new RedisStatus(
                kafka.resultOffsets().computeLag(stored.getAppliedOffsets()),
                watermark == null ? null : Long.valueOf(watermark),
                WriteErrors.findRecordedError(context.redis(), context.keys())
                        .or(stored::findWatermarkError)
                        .orElse(null));
        return StatusReport.of(
                PipelineStatus.of(context.pipeline().name(), kafka, redis, List.of()),
                statusReader.getDefinitions(),
                List.copyOf(deadLetters),
                flowTracker.addSample(kafka, fetchStableEndOffsets(kafka), stored.getAppliedOffsets()));
    }

    private Map<TopicPartition, Long> fetchStableEndOffsets(KafkaStatus kafka) {
        List<TopicPartition> laggingPartitions = kafka.inputPartitions().stream()
                .filter(partition -> partition.lag() > 0)
                .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                .toList();
        return statusReader.topicReader().fetchEndOffsets(laggingPartitions, EndOffsetMode.LAST_STABLE_OFFSET);
    }

    private void readNewDeadLetters() {
        TopicReader reader = statusReader.topicReader();
        List<TopicPartition> partitions =
                reader.listPartitions(context.pipeline().deadLettersTopic());
        Map<TopicPartition, Long> endOffsets = reader.fetchEndOffsets(partitions, EndOffsetMode.LAST_STABLE_OFFSET);
        Map<TopicPartition, Long> fromOffsets = new HashMap<>(reader.fetchStartOffsets(partitions));
        endOffsets.forEach((partition, end) -> fromOffsets.merge(partition, end - MAX_LOOKBACK_OFFSETS, Math::max));
        nextDeadLetterOffsets.forEach((partition, next) -> fromOffsets.merge(partition, next, Math::max));
        reader.read(fromOffsets, endOffsets, this::addDeadLetter);
        nextDeadLetterOffsets.putAll(endOffsets);
    }

    private void addDeadLetter(ConsumerRecord<byte[], byte[]> record) {
        nextDeadLetterOffsets.put(new TopicPartition(record.topic(), record.partition()), record.offset() + 1);
        DeadLetterTopic.parseRecord(record).map(DeadLetterSummary::of).ifPresent(deadLetters::addFirst);
        if (deadLetters.size() > MAX_DEAD_LETTERS) {
            deadLetters.removeLast();
        }
    }

    @Override
    public void close() {
        statusReader.close();
    }
}
