package io.eventd.aggregator;

import io.eventd.aggregator.operator.KeyGroupKeySelector;
import io.eventd.aggregator.operator.KeyedStageOperator;
import io.eventd.aggregator.operator.KeyedStageOperator.StageFactory;
import io.eventd.aggregator.operator.LocalAggregateOperator;
import io.eventd.aggregator.operator.PassThroughTypeInfo;
import io.eventd.aggregator.sink.KafkaCommittedOutputReader;
import io.eventd.aggregator.sink.ResultSink;
import io.eventd.aggregator.source.KafkaEventSource;
import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.journal.CommitMarker;
import io.eventd.engine.JobSpec;
import io.eventd.engine.graph.StageGraph;
import io.eventd.engine.outbox.OutboxStage;
import io.eventd.engine.outbox.SinkElement;
import io.eventd.engine.stage.KeyedStage;
import io.eventd.engine.stage.OutputLimits;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Builds the Flink job graph of a pipeline's plan. A double arrow is a shuffle by key group, a single one a chain:
 *
 * <pre>
 * source -> intake => [dedupe =>] [streams-1 => streams-2 ... =>] windows => outbox -> sink
 * </pre>
 *
 * <p>These names are the operator uids, which identify state in a savepoint. They do not depend on the metrics.
 * The operator with the uid {@code intake} decodes and pre-aggregates, and is displayed as {@code local-aggregation}.
 */
public final class AggregatorJob {
    private static final TypeInformation<byte[]> MESSAGE_TYPE = PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

    private AggregatorJob() {}

    public static void buildJobGraph(StreamExecutionEnvironment environment, JobSpec job) {
        environment.setMaxParallelism(CommitMarker.KEY_GROUP_COUNT);
        StageGraph graph = StageGraph.of(job.definitions());
        DataStream<byte[]> messages = addSource(environment, job);
        for (StageGraph.Vertex stage : graph.keyedStages()) {
            // The operator serializes its factory, which therefore must not capture the vertex.
            KeyedStage.Factory<byte[]> factory = stage.factory();
            messages = addKeyedStage(
                    messages,
                    job,
                    stage.uid(),
                    MESSAGE_TYPE,
                    (context, backgroundReader, downstream) -> factory.createStage(context, downstream));
        }
        addOutboxAndSink(messages, job);
    }

    /** Flink's watermarks are off: the engine derives its own from each partition's stream time, at each barrier. */
    private static DataStream<byte[]> addSource(StreamExecutionEnvironment environment, JobSpec job) {
        return environment
                .fromSource(
                        new KafkaEventSource(job),
                        WatermarkStrategy.noWatermarks(),
                        "events",
                        new PassThroughTypeInfo<>())
                .uid("source")
                .transform("local-aggregation", MESSAGE_TYPE, new LocalAggregateOperator(job))
                .uid("intake");
    }

    private static void addOutboxAndSink(DataStream<byte[]> messages, JobSpec job) {
        StageFactory<SinkElement> outboxFactory = (context, backgroundReader, sink) -> new OutboxStage(
                context, new KafkaCommittedOutputReader(context.job().pipeline(), backgroundReader), sink);
        addKeyedStage(messages, job, "outbox", new PassThroughTypeInfo<>(), outboxFactory)
                .sinkTo(new ResultSink(
                        job,
                        getCheckpointInterval(messages.getExecutionEnvironment().getCheckpointConfig())))
                .name("results")
                .uid("sink");
    }

    /** Returns the effective interval, which the cluster's options may have set instead of the pipeline file. */
    private static CheckpointInterval getCheckpointInterval(CheckpointConfig config) {
        return new CheckpointInterval(Math.max(config.getCheckpointInterval(), config.getMinPauseBetweenCheckpoints()));
    }

    private static <T> DataStream<T> addKeyedStage(
            DataStream<byte[]> messages,
            JobSpec job,
            String uid,
            TypeInformation<T> outputType,
            StageFactory<T> factory) {
        OutputLimits outputLimits = OutputLimits.forCheckpointInterval(
                getCheckpointInterval(messages.getExecutionEnvironment().getCheckpointConfig()));
        return messages.keyBy(new KeyGroupKeySelector(), Types.INT)
                .transform(uid, outputType, new KeyedStageOperator<>(job, outputLimits, factory))
                .uid(uid);
    }
}
