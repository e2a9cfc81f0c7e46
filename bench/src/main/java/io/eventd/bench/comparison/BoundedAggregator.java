package io.eventd.bench.comparison;

import io.eventd.aggregator.launch.LocalAggregator;
import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.engine.InputMode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * eventd's aggregator on bounded input, as in {@code run --as-stream} but with the checkpoint interval of a stream. A
 * trailing window then stops at the greatest event time. On a stream it would follow the wall clock once the input is
 * read, and never have final values to compare.
 */
public final class BoundedAggregator {
    private BoundedAggregator() {}

    /** The arguments are the pipeline file and the data directory. */
    public static void main(String[] arguments) {
        Pipeline pipeline = PipelineFile.read(Path.of(arguments[0]), Map.of());
        Map<String, String> flinkOptions = new HashMap<>(pipeline.flink());
        flinkOptions.put("execution.checkpointing.interval", CheckpointInterval.DEFAULT.millis() + "ms");
        LocalAggregator.start(pipeline.withFlink(flinkOptions), Path.of(arguments[1]), InputMode.FILES_AS_STREAM)
                .termination()
                .join();
    }
}
