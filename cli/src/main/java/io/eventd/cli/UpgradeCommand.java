package io.eventd.cli;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.storage.StoragePath;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "upgrade",
        description = {
            "Upgrade a pipeline to a changed file and to this build, keeping its state.",
            "Prints the plan, takes a savepoint, stops the job and starts the new one. If that completes no checkpoint,"
                    + " the old one is resumed. Each added or changed metric is then backfilled while the pipeline runs."
        })
final class UpgradeCommand implements Runnable {
    @Mixin
    private RunningPipeline running;

    @Option(names = "--plan", description = "Print the plan, and change nothing.")
    private boolean planOnly;

    @Mixin
    private RestoreFlags restoreFlags;

    @Option(names = "--from-savepoint", paramLabel = "PATH", description = "Roll back to this savepoint.")
    private @Nullable String savepoint;

    @Mixin
    private DeploymentOptions deploymentOptions;

    @Override
    public void run() {
        RestoreOptions options = restoreFlags.toRestoreOptions(
                savepoint == null ? null : StoragePath.parse(savepoint).location());
        UpgradeLauncher launcher = new UpgradeLauncher(running, deploymentOptions);
        if (planOnly) {
            launcher.printPlan(options);
        } else {
            launcher.upgrade(options, (_, _) -> {});
        }
    }
}
