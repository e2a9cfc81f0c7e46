package io.eventd.cli.inspect;

import io.eventd.core.EventdException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.formats.MissingFieldDetector;
import io.eventd.formats.MissingFieldReport;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import io.eventd.kafka.status.KafkaStatus;
import io.eventd.kafka.status.KafkaStatusReader;
import io.eventd.kafka.status.PipelineStatus;
import io.eventd.kafka.status.ResultTopicOffsets;
import io.eventd.redis.client.ResultReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;

/** Reads a pipeline's status from Kafka and Redis, and samples the input for missing fields. */
public final class StatusReader {
    private static final int SAMPLE_RECORD_COUNT = 10_000;

    private StatusReader() {}

    public static PipelineStatus readStatus(Pipeline pipeline) {
        PipelinePlan plan = PipelinePlan.of(pipeline);
        try (KafkaStatusReader reader = KafkaStatusReader.open(pipeline)) {
            KafkaStatus kafkaStatus = reader.readStatus(plan.inputTopics());
            PipelineStatus.RedisStatus redisStatus = readRedisStatus(pipeline, kafkaStatus.resultOffsets());
            MissingFieldReport missingFields = new MissingFieldReport(pipeline);
            for (CompiledSource source : CompiledSource.ofAll(plan)) {
                missingFields.addFields(source.config(), findMissingFields(source, kafkaStatus, reader.topicReader()));
            }
            List<String> warnings = missingFields.listUnexpectedFields().stream()
                    .map(field -> "among the newest records, " + field.formatMessage())
                    .toList();
            return PipelineStatus.of(pipeline.name(), kafkaStatus, redisStatus, warnings);
        }
    }

    /** Samples the newest records of each of the source's partitions. */
    private static List<MissingFieldDetector.MissingField> findMissingFields(
            CompiledSource source, KafkaStatus status, TopicReader kafka) {
        List<TopicPartition> partitions = status.inputPartitions().stream()
                .filter(input -> source.config().topics().contains(input.topic()))
                .map(input -> new TopicPartition(input.topic(), input.partition()))
                .toList();
        Map<TopicPartition, Long> startOffsets = kafka.fetchStartOffsets(partitions);
        Map<TopicPartition, Long> endOffsets = kafka.fetchEndOffsets(partitions, EndOffsetMode.LAST_STABLE_OFFSET);
        long recordsPerPartition = SAMPLE_RECORD_COUNT / Math.max(1, startOffsets.size()) + 1L;
        Map<TopicPartition, Long> sampleOffsets = new HashMap<>(startOffsets);
        sampleOffsets.replaceAll(
                (partition, start) -> Math.max(start, endOffsets.getOrDefault(partition, 0L) - recordsPerPartition));
        MissingFieldDetector missingFieldDetector = MissingFieldDetector.of(source);
        kafka.read(sampleOffsets, endOffsets, record -> {
            Header layoutHeader = record.headers().lastHeader(RecordHeaders.LAYOUT);
            missingFieldDetector.addRecord(record.value(), layoutHeader == null ? null : layoutHeader.value());
        });
        return missingFieldDetector.findMissingFields();
    }

    private static PipelineStatus.RedisStatus readRedisStatus(Pipeline pipeline, ResultTopicOffsets resultOffsets) {
        try (ResultReader redis = ResultReader.open(pipeline)) {
            return new PipelineStatus.RedisStatus(
                    resultOffsets.computeLag(redis.readAppliedOffsets()),
                    redis.readWatermark().stream().boxed().findFirst().orElse(null),
                    redis.findProjectionError(/* isProjectorUser= */ false).orElse(null));
        } catch (EventdException e) {
            return new PipelineStatus.RedisStatus(null, null, e.getMessage());
        }
    }
}
