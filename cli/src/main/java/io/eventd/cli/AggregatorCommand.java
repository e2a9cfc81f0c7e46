package io.eventd.cli;

import io.eventd.aggregator.launch.JobFailureListener;
import io.eventd.cli.service.InProcessServices;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import io.eventd.engine.InputMode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "aggregator", description = "Run only the aggregator: from the input topics to the results topics.")
final class AggregatorCommand implements Runnable {
    @Mixin
    private PipelineArgument argument;

    @Mixin
    private DataOption data;

    @Mixin
    private MetricsOptions metrics;

    @Mixin
    private RestoreFlags restoreFlags;

    @Override
    public void run() {
        Pipeline pipeline = argument.readWithKafka();
        try (ResourceScope scope = ResourceScope.forService()) {
            JobFailureListener failureListener = metrics.startAggregatorServer(scope, pipeline);
            new InProcessServices(scope, pipeline, data.resolveDirectory(pipeline), InputMode.STREAM, failureListener)
                    .startAggregator(pipeline, restoreFlags.toRestoreOptions(null));

            Terminal.printInfo("The aggregator of " + pipeline.name() + " is running.");
            scope.awaitFailure();
        }
    }
}
