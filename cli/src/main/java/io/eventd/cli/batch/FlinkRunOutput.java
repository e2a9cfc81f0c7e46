package io.eventd.cli.batch;

import io.eventd.aggregator.launch.JobFailureListener;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.cli.load.InputFiles;
import io.eventd.cli.load.LoadedFiles;
import io.eventd.cli.load.TopicWriter;
import io.eventd.cli.service.DataDirectory;
import io.eventd.cli.service.EmbeddedServices;
import io.eventd.cli.service.InProcessServices;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.ProgressIndicator;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.MetricRecord;
import io.eventd.engine.InputMode;
import io.eventd.kafka.DeadLetterTopic;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.status.ResultTopicOffsets;
import io.eventd.redis.client.ResultReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Runs a job on files through Kafka and Flink. Its results stay in Redis until the scope closes. */
final class FlinkRunOutput implements RunOutput {
    private static final long POLL_INTERVAL_MILLIS = 25;

    private final Pipeline pipeline;
    private final LoadedFiles loaded;
    private final EventCounters counters;
    private final ResultReader redis;

    /** The addresses of a broker and a Redis server that have no data for this pipeline. They may still be starting. */
    record ServiceAddresses(CompletableFuture<String> kafka, CompletableFuture<String> redis) {}

    private FlinkRunOutput(Pipeline pipeline, LoadedFiles loaded, EventCounters counters, ResultReader redis) {
        this.pipeline = pipeline;
        this.loaded = loaded;
        this.counters = counters;
        this.redis = redis;
    }

    static FlinkRunOutput execute(
            ResourceScope scope,
            ServiceAddresses services,
            DataDirectory data,
            Pipeline configured,
            InputFiles files,
            InputMode mode)
            throws IOException {
        Pipeline pipeline = configured;
        InProcessServices inProcessServices =
                new InProcessServices(scope, pipeline, data, mode, JobFailureListener.NONE);
        try (ProgressIndicator _ = ProgressIndicator.ofElapsedTime("Starting Kafka, Flink and Redis")) {
            pipeline = EmbeddedServices.withRedisUri(pipeline, scope.await(services.redis));
            pipeline = EmbeddedServices.withEmbeddedBroker(pipeline, scope.await(services.kafka));
        }
        InProcessServices.startProjector(scope, pipeline);
        LoadedFiles loaded = loadIntoKafka(pipeline, files, data.path());
        EventCounters counters;
        try (ProgressIndicator indicator = ProgressIndicator.ofItems("Aggregating", loaded.getRecordCount())) {
            inProcessServices.startAggregator(pipeline, RestoreOptions.NONE);
            counters = awaitEndOfInput(scope, pipeline, indicator);
        }
        ResultReader redis = scope.register(ResultReader.open(pipeline));
        awaitProjector(scope, pipeline, redis);
        return new FlinkRunOutput(pipeline, loaded, counters, redis);
    }

    private static LoadedFiles loadIntoKafka(Pipeline pipeline, InputFiles files, Path tempDirectory)
            throws IOException {
        try (TopicWriter writer = new TopicWriter(pipeline)) {
            LoadedFiles loaded = LoadedFiles.load(pipeline, files, tempDirectory, (topic, partitionCount) -> {
                TopicAdmin.createInputTopics(pipeline, List.of(topic), partitionCount);
                return (record, partition) ->
                        writer.writeFileRecord(topic, partition, record.value(), record.layoutHeader(), null);
            });
            writer.flush();
            return loaded;
        }
    }

    private static EventCounters awaitEndOfInput(ResourceScope scope, Pipeline pipeline, ProgressIndicator indicator) {
        try (JournalReader journal = JournalReader.open(KafkaClientFactory.of(pipeline), pipeline)) {
            while (true) {
                CheckpointProgress progress = journal.poll().getCommittedProgress();
                if (progress != null && progress.isFinal()) {
                    return progress.counters();
                }
                indicator.setProgress(progress == null ? 0 : progress.counters().recordsRead());
                scope.sleepOrFail(POLL_INTERVAL_MILLIS);
            }
        }
    }

    /**
     * Waits for the high watermarks: the last transaction may be committed in the journal and still open in other
     * partitions.
     */
    private static void awaitProjector(ResourceScope scope, Pipeline pipeline, ResultReader redis) {
        ResultTopicOffsets offsets;
        try (TopicReader kafka = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            offsets = ResultTopicOffsets.fetch(pipeline, kafka, TopicReader.EndOffsetMode.HIGH_WATERMARK);
        }
        long total = offsets.computeLag(redis.readAppliedOffsets());
        try (ProgressIndicator indicator = ProgressIndicator.ofItems("Writing to Redis", total)) {
            for (long remaining = total; remaining > 0; remaining = offsets.computeLag(redis.readAppliedOffsets())) {
                indicator.setProgress(total - remaining);
                scope.sleepOrFail(POLL_INTERVAL_MILLIS);
            }
        }
    }

    @Override
    public LoadedFiles getLoadedFiles() {
        return loaded;
    }

    @Override
    public EventCounters getCounters() {
        return counters;
    }

    @Override
    public void forEachResult(String metricName, Consumer<MetricRecord> action) {
        redis.forEachResult(metricName, action);
    }

    @Override
    public void forEachDeadLetter(Consumer<DeadLetter> action) {
        if (counters.countDeadLetters() > 0) {
            DeadLetterTopic.readDeadLetters(pipeline, TopicReader.EndOffsetMode.HIGH_WATERMARK, action);
        }
    }
}
