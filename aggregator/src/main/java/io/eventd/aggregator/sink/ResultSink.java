package io.eventd.aggregator.sink;

import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.config.Pipeline;
import io.eventd.engine.JobSpec;
import io.eventd.engine.outbox.SinkElement;
import io.eventd.kafka.KafkaClientFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetIdentifier;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacetProvider;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Wraps an exactly-once {@link KafkaSink}. It never resumes a transaction after a restart, since the outbox replays the
 * output, and it fails the job if a commit is lost.
 */
public final class ResultSink implements Sink<SinkElement>, SupportsCommitter<PendingCommittable> {
    private static final long serialVersionUID = 1;

    /**
     * Must exceed the duration of one checkpoint. It need not cover an outage: the outbox replays a transaction that
     * times out.
     */
    public static final Duration DEFAULT_TRANSACTION_TIMEOUT = Duration.ofMinutes(5);

    private final JobSpec job;
    private final CheckpointInterval checkpointInterval;

    /** Computed before the job is submitted, because the size limits take a compilation of all metrics. */
    private final Properties producerProperties;

    public ResultSink(JobSpec job, CheckpointInterval checkpointInterval) {
        this.job = job;
        this.checkpointInterval = checkpointInterval;
        producerProperties = KafkaClientFactory.of(job.pipeline()).createProducerProperties();
        producerProperties.putIfAbsent(
                ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, Long.toString(DEFAULT_TRANSACTION_TIMEOUT.toMillis()));
    }

    /**
     * Flink initializes an operator chain from its tail, so the producers are fenced before the outbox reads the
     * journal.
     */
    @Override
    public SinkWriter<SinkElement> createWriter(WriterInitContext context) {
        TaskInfo task = context.getTaskInfo();
        TransactionalIds.fenceProducers(
                job.pipeline(),
                subtaskIndex -> subtaskIndex % task.getNumberOfParallelSubtasks() == task.getIndexOfThisSubtask());
        return new TransactionWriter(job, checkpointInterval, createKafkaSink().restoreWriter(context, List.of()));
    }

    @Override
    public Committer<PendingCommittable> createCommitter(CommitterInitContext context) {
        return new StrictCommitter(createKafkaSink().createCommitter(context));
    }

    @Override
    public SimpleVersionedSerializer<PendingCommittable> getCommittableSerializer() {
        return new PendingCommittable.Serializer();
    }

    private KafkaSink<ProducerRecord<byte[], byte[]>> createKafkaSink() {
        return KafkaSink.<ProducerRecord<byte[], byte[]>>builder()
                .setKafkaProducerConfig(producerProperties)
                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .setTransactionalIdPrefix(TransactionalIds.getPrefix(job.pipeline()))
                .setTransactionNamingStrategy(TransactionNamingStrategy.POOLING)
                .setRecordSerializer(new IdentitySerializationSchema(job.pipeline()))
                .build();
    }

    /** The POOLING naming strategy requires a schema that lists its topics. */
    private record IdentitySerializationSchema(Pipeline pipeline)
            implements KafkaRecordSerializationSchema<ProducerRecord<byte[], byte[]>>, KafkaDatasetFacetProvider {
        @Override
        public ProducerRecord<byte[], byte[]> serialize(
                ProducerRecord<byte[], byte[]> record, KafkaSinkContext context, @Nullable Long timestamp) {
            return record;
        }

        @Override
        public Optional<KafkaDatasetFacet> getKafkaDatasetFacet() {

            return Optional.of(
                    new DefaultKafkaDatasetFacet(DefaultKafkaDatasetIdentifier.ofTopics(pipeline.outputTopics())));
        }
    }
}
