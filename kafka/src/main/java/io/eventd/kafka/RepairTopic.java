package io.eventd.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.repair.Repair;
import io.eventd.core.repair.RepairIndex;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import tools.jackson.core.JacksonException;

/** Reads and writes a pipeline's repairs. The topic has one partition, and exists only after the first repair. */
public final class RepairTopic {
    private static final Pattern KEY_PATTERN = Pattern.compile("[\\w.-]+(:\\d+){2,3}/\\d+");

    private RepairTopic() {}

    /** Returns 0 if the topic does not exist. */
    public static long fetchEndOffset(Pipeline pipeline) {
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            return reader.fetchEndOffsets(
                            reader.listPartitions(pipeline.repairsTopic()),
                            TopicReader.EndOffsetMode.LAST_STABLE_OFFSET)
                    .getOrDefault(new TopicPartition(pipeline.repairsTopic(), 0), 0L);
        }
    }

    /** Returns false if the topic is missing or empty, or is an application's topic with the same name. */
    public static boolean hasOwnRecords(Pipeline pipeline) {
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            return reader.matchesFirstKey(new TopicPartition(pipeline.repairsTopic(), 0), KEY_PATTERN);
        }
    }

    /** Reads the repairs before {@code endOffset}. For 0 it does not connect to Kafka. */
    public static RepairIndex readRepairs(Pipeline pipeline, long endOffset) {
        if (endOffset == 0) {
            return RepairIndex.EMPTY;
        }
        if (fetchEndOffset(pipeline) < endOffset) {
            throw new FatalException("The topic " + pipeline.repairsTopic() + " ends before offset " + endOffset
                    + ", so corrections that a backfill applied are missing. Run `eventd replay` with them again.");
        }
        Map<Long, Repair> repairs = new HashMap<>();
        TopicPartition partition = new TopicPartition(pipeline.repairsTopic(), 0);
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            reader.read(
                    reader.fetchStartOffsets(List.of(partition)),
                    Map.of(partition, endOffset),
                    record -> repairs.put(record.offset(), parseRepair(record)));
        }
        return new RepairIndex(repairs);
    }

    /** Creates the topic if it is missing, and returns once Kafka has stored all {@code repairs}. */
    public static void writeRepairs(Pipeline pipeline, List<Repair> repairs) {
        OnDemandTopicWriter.writeRecords(
                pipeline,
                TopicSpec.forOnDemandTopic(pipeline.repairsTopic(), 1),
                repairs.stream()
                        .map(repair -> new ProducerRecord<>(
                                pipeline.repairsTopic(), 0, repair.formatKey().getBytes(UTF_8), repair.toJson())));
    }

    private static Repair parseRepair(ConsumerRecord<byte[], byte[]> record) {
        try {
            return Repair.parse(record.value() == null ? new byte[0] : record.value());
        } catch (JacksonException e) {
            throw new FatalException(
                    "The record at offset " + record.offset() + " of " + record.topic()
                            + " is not a repair. Only eventd may write to that topic.",
                    e);
        }
    }
}
