package io.eventd.cli;

import io.eventd.aggregator.restore.RestoreOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that allow a start or an upgrade to discard or recompute existing results. */
final class RestoreFlags {
    @Option(
            names = "--reset",
            description =
                    "Allow a change that removes a metric, or that recomputes one whose input is partly deleted or compacted.")
    private boolean reset;

    @Option(names = "--reprocess", description = "Recompute all metrics from the input that Kafka retains.")
    private boolean reprocess;

    RestoreOptions toRestoreOptions(@Nullable String savepoint) {
        if (reprocess && savepoint != null) {
            throw new UsageException(
                    "--reprocess recomputes every metric, so it cannot be combined with --from-savepoint.");
        }
        return new RestoreOptions(reset, reprocess, savepoint, null);
    }
}
