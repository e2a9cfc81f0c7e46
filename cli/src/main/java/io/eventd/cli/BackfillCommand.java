package io.eventd.cli;

import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.upgrade.BackfillRequest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "backfill",
        description = {
            "Recompute metrics from the input that Kafka retains, which recovers late events.",
            "The pipeline keeps running, and the earlier results stay until the new ones are complete. Waits for that;"
                    + " if it is interrupted, running it again continues the same backfill."
        })
final class BackfillCommand implements Runnable {
    @Mixin
    private RunningPipeline running;

    @Parameters(index = "1..*", paramLabel = "METRIC", description = "The metrics to recompute. Default: all.")
    private List<String> metricNames = new ArrayList<>();

    @Option(
            names = "--from",
            paramLabel = "TIME",
            description = "Recompute the windows that end after this time. Default: those that end within the metric's"
                    + " ttl of the stream time.")
    private @Nullable String from;

    @Option(names = "--reset", description = "Allow results to lose the events that Kafka has deleted or compacted.")
    private boolean reset;

    @Option(names = "--plan", description = "Print the plan, and change nothing.")
    private boolean planOnly;

    @Mixin
    private DeploymentOptions deploymentOptions;

    @Override
    public void run() {
        Pipeline pipeline = running.read();
        metricNames.forEach(name -> ArgumentParsers.requireMetric(pipeline, name));
        String firstName = metricNames.isEmpty() ? pipeline.metrics().getFirst().name() : metricNames.getFirst();
        Long fromTime = from == null
                ? null
                : ArgumentParsers.parseTime(
                        "--from",
                        from,
                        PipelinePlan.of(pipeline).getTimeSettings(firstName).zone());
        new BackfillLauncher(running, deploymentOptions)
                .run(
                        new BackfillRequest(List.copyOf(metricNames), fromTime, BackfillRequest.OnMissingInput.FAIL),
                        reset,
                        planOnly);
    }
}
