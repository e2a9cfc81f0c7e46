package io.eventd.aggregator.operator;

import io.eventd.aggregator.failure.FatalErrors;
import io.eventd.engine.JobSpec;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.stage.KeyedStage;
import io.eventd.engine.stage.OutputLimits;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.KeyValueStore;
import io.eventd.engine.state.StageState;
import io.eventd.engine.state.WriteBackKeyValueStore;
import io.eventd.formats.InputFormats;
import io.eventd.kafka.BackgroundReader;
import io.eventd.kafka.DeadLetterTopic;
import io.eventd.kafka.RepairTopic;
import io.eventd.kafka.TopicReader;
import java.io.Serializable;
import java.util.function.Consumer;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs a {@link KeyedStage} on the keyed state of this subtask's key groups. */
@SuppressWarnings("NullAway.Init") // Flink initializes an operator before it uses it.
public final class KeyedStageOperator<T> extends AbstractStreamOperator<T>
        implements OneInputStreamOperator<byte[], T> {
    private static final long serialVersionUID = 1;

    // These identify the state in a savepoint, so they must never change.
    private static final String CATALOG_STATE_NAME = "catalog";
    private static final String CONTENT_STATE_NAME = "contents";

    /** About 4 MB of heap. */
    private static final int MAX_CACHED_TABLE_HEADERS = 20_000;

    /** Creates the stage. The operator closes {@code backgroundReader}. */
    public interface StageFactory<T> extends Serializable {
        KeyedStage createStage(StageContext context, BackgroundReader backgroundReader, Consumer<T> downstream);
    }

    private final JobSpec job;
    private final OutputLimits outputLimits;
    private final StageFactory<T> factory;
    private final OperatorPlugins plugins = new OperatorPlugins();
    private transient BackgroundReader backgroundReader;
    private transient WriteBackKeyValueStore catalogStore;
    private transient KeyedStage stage;

    public KeyedStageOperator(JobSpec job, OutputLimits outputLimits, StageFactory<T> factory) {
        this.job = job;
        this.outputLimits = outputLimits;
        this.factory = factory;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        plugins.open(job);
        backgroundReader = new BackgroundReader(job.pipeline());
        KeyedStateBackend<Integer> backend = getKeyedStateBackend();
        catalogStore = new WriteBackKeyValueStore(
                new MapStateKeyValueStore(backend, CATALOG_STATE_NAME), MAX_CACHED_TABLE_HEADERS);
        KeyValueStore contentStore = new MapStateKeyValueStore(backend, CONTENT_STATE_NAME);
        long restoredCheckpointId =
                job.toCheckpointId(context.getRestoredCheckpointId().orElse(0));
        stage = FatalErrors.suppressRestartIfFatal(() -> createStage(contentStore, restoredCheckpointId));
    }

    private KeyedStage createStage(KeyValueStore contentStore, long restoredCheckpointId) {
        TaskInfo task = getRuntimeContext().getTaskInfo();
        KeyGroupAssignment keyGroups =
                new KeyGroupAssignment(task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks());
        StageState state =
                new StageState(catalogStore, contentStore, keyGroups.firstKeyGroup(), keyGroups.lastKeyGroup());
        return factory.createStage(
                new StageContext(
                        job,
                        keyGroups,
                        state,
                        restoredCheckpointId,
                        outputLimits,
                        Runtime.getRuntime().maxMemory(),
                        InputFormats::createDecoder,
                        endOffset -> RepairTopic.readRepairs(job.pipeline(), endOffset),
                        action -> backgroundReader.runWithRetries(() -> DeadLetterTopic.readDeadLetters(
                                job.pipeline(), TopicReader.EndOffsetMode.LAST_STABLE_OFFSET, action))),
                backgroundReader,
                element -> output.collect(new StreamRecord<>(element)));
    }

    @Override
    public void close() {
        // Flink also closes an operator whose initialization has failed.
        if (backgroundReader != null) {
            backgroundReader.close();
        }
        plugins.close();
    }

    @Override
    public void processElement(StreamRecord<byte[]> message) {
        stage.processMessage(message.getValue());
    }

    @Override
    public void prepareSnapshotPreBarrier(long flinkCheckpointId) {
        stage.prepareCheckpoint(job.toCheckpointId(flinkCheckpointId));
    }

    @Override
    public void snapshotState(StateSnapshotContext context) {
        catalogStore.flush();
    }
}
