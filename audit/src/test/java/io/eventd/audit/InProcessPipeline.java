package io.eventd.audit;

import static io.eventd.testing.Waits.waitUntil;

import io.eventd.aggregator.launch.LocalAggregator;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.engine.InputMode;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.redis.RedisProjector;
import io.eventd.testing.SharedServices;
import io.eventd.testing.Waits;
import java.util.Map;
import java.util.function.Predicate;

/** An aggregator and a projector in this JVM. */
final class InProcessPipeline implements AutoCloseable {

    private final LocalAggregator aggregator;
    private final RedisProjector projector;
    private final JournalReader journal;

    InProcessPipeline(Pipeline pipeline, int parallelism, RestoreOptions restoreOptions) {
        Pipeline configured = withTestOptions(pipeline, parallelism);
        aggregator = openAggregator(configured);
        try {
            aggregator.submit(configured, restoreOptions);
        } catch (RuntimeException e) {
            aggregator.close();
            throw e;
        }
        projector = RedisProjector.start(pipeline);
        journal = JournalReader.open(KafkaClientFactory.of(pipeline), pipeline);
    }

    /** Takes a savepoint of a pipeline that is stopped. */
    static String takeSavepoint(Pipeline pipeline) {
        Pipeline configured = withTestOptions(pipeline, 1);
        try (LocalAggregator stopped = openAggregator(configured)) {
            return stopped.takeSavepoint(configured, Waits.DEFAULT_TIMEOUT).toString();
        }
    }

    private static LocalAggregator openAggregator(Pipeline pipeline) {
        return LocalAggregator.open(pipeline, SharedServices.getDataDirectory(pipeline), InputMode.STREAM);
    }

    private static Pipeline withTestOptions(Pipeline pipeline, int parallelism) {
        Map<String, String> flink = Map.of(
                "parallelism.default", Integer.toString(parallelism), "execution.checkpointing.interval", "150 ms");
        return pipeline.withFlink(flink);
    }

    void awaitRecordsRead(long recordCount) {
        awaitCheckpoint(progress -> progress.counters().recordsRead() >= recordCount);
    }

    void awaitCheckpoint(Predicate<CheckpointProgress> condition) {
        waitUntil(() -> {
            aggregator.termination().getNow(null);
            CheckpointProgress progress = journal.poll().getCommittedProgress();
            return progress != null && condition.test(progress);
        });
    }

    @Override
    public void close() {
        journal.close();
        aggregator.close();
        projector.close();
    }
}
