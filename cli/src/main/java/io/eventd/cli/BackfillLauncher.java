package io.eventd.cli;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.upgrade.BackfillRequest;
import io.eventd.kafka.status.BackfillStatus;
import io.eventd.kafka.status.BackfillWatcher;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Starts a backfill, or finds an unfinished one that satisfies the request, and waits until it is complete. */
final class BackfillLauncher {
    private static final int PERCENT_PER_REPORT = 10;

    private final UpgradeLauncher upgrades;
    private final Duration timeout;
    private final Set<List<Object>> reportedSteps = new HashSet<>();

    BackfillLauncher(RunningPipeline running, DeploymentOptions deploymentOptions) {
        upgrades = new UpgradeLauncher(running, deploymentOptions);
        timeout = deploymentOptions.timeout();
    }

    void run(BackfillRequest request, boolean reset, boolean planOnly) {
        RestoreOptions options = new RestoreOptions(reset, false, null, request);
        if (planOnly) {
            upgrades.printPlan(options);
            return;
        }
        upgrades.upgrade(options, (pipeline, checkpointId) -> {
            new BackfillWatcher(pipeline, timeout, this::printProgress)
                    .awaitCompletion(request::includesMetric, checkpointId);
            Terminal.printInfo("The backfill is complete.");
        });
    }

    private void printProgress(BackfillStatus status) {
        if (reportedSteps.add(
                List.of(status.metrics(), status.phase(), status.computePercentRead() / PERCENT_PER_REPORT))) {
            Terminal.printInfo("Backfilling " + status.describe());
        }
    }
}
