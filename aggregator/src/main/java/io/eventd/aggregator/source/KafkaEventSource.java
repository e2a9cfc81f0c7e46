package io.eventd.aggregator.source;

import io.eventd.core.plan.PipelinePlan;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.kafka.KafkaClientFactory;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A Flink source that reads the topics of all sources of the plan, and emits their records undecoded, in batches. */
public final class KafkaEventSource implements Source<SourceElement, PartitionSplit, EnumeratorState> {
    private static final long serialVersionUID = 1;

    private final JobSpec job;

    public KafkaEventSource(JobSpec job) {
        this.job = job;
    }

    /** Also for files: their end advances the stream time to its maximum, and the launcher then stops the job. */
    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<SourceElement, PartitionSplit> createReader(SourceReaderContext context) {
        KafkaClientFactory clients = KafkaClientFactory.of(job.pipeline());
        AssignedPartitions partitions =
                new AssignedPartitions(job.plan(), BackfillPlan.listAll(job), job.mode(), System::currentTimeMillis);
        return new PartitionReader(
                new KafkaFetcher(
                        () -> clients.createInputConsumer(job.pipeline().aggregatorGroup())),
                () -> new KafkaFetcher(
                        () -> clients.createInputConsumer(job.pipeline().backfillGroup())),
                context,
                partitions,
                new AsyncEndOffsetChecker(clients, job.pipeline().kafka().bootstrap(), partitions),
                job.mode() == InputMode.STREAM);
    }

    @Override
    public SplitEnumerator<PartitionSplit, EnumeratorState> createEnumerator(
            SplitEnumeratorContext<PartitionSplit> context) {
        return restoreEnumerator(context, new EnumeratorState(job.definitions(), Set.of(), List.of()));
    }

    @Override
    public SplitEnumerator<PartitionSplit, EnumeratorState> restoreEnumerator(
            SplitEnumeratorContext<PartitionSplit> context, EnumeratorState restoredState) {

        PipelinePlan plan = job.plan();
        return new PartitionEnumerator(
                context,
                new PartitionDiscoverer(
                        KafkaClientFactory.of(job.pipeline()).createAdmin(),
                        job.epoch().sources(),
                        plan.inputTopics().stream()
                                .flatMap(topic -> job.definitions().findStartPositions(topic).stream())
                                .toList()),
                new InputOutageLogger(job.pipeline().kafka().bootstrap(), plan.inputTopics()),
                restoredState.migrateTo(job.definitions()));
    }

    @Override
    public SimpleVersionedSerializer<PartitionSplit> getSplitSerializer() {
        return new PartitionSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
        return new EnumeratorStateSerializer();
    }
}
