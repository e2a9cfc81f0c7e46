package io.eventd.aggregator.deploy;

import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.StorageLock;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.EventdException;
import io.eventd.core.FatalException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The state directory of a stopped pipeline, locked so that no job starts while it is deleted. */
public record LockedState(StateDirectory directory, List<StorageLock> locks) implements AutoCloseable {
    /** Returns empty if eventd has never used {@code directory}, whose files are then someone else's. */
    public static Optional<LockedState> lockManagedState(String pipelineName, StateDirectory directory) {
        if (!directory.deploymentStateFile().exists()
                && directory.listLockFiles().stream().noneMatch(StoragePath::exists)) {
            return Optional.empty();
        }
        DeploymentState.requirePipelineName(directory, pipelineName);
        List<Optional<StorageLock>> attempts = List.of(directory.tryLockCluster(), directory.tryLockJobs());
        LockedState state = new LockedState(
                directory, attempts.stream().flatMap(Optional::stream).toList());
        if (attempts.contains(Optional.empty())) {
            state.close();
            throw createRunningError(pipelineName, "in " + directory.root());
        }
        return Optional.of(state);
    }

    /** {@code locked} must stay open while the result is used. */
    public static LockedState ofExternalCluster(LockedDeployment locked) {
        Deployment deployment = locked.deployment();
        if (deployment.hasRunningJob()) {
            throw createRunningError(deployment.pipelineName(), "on Flink at " + deployment.descriptor());
        }
        DeploymentState.requirePipelineName(deployment.stateDirectory(), deployment.pipelineName());
        return new LockedState(deployment.stateDirectory(), List.of());
    }

    private static FatalException createRunningError(String pipelineName, String location) {
        return new FatalException("The pipeline " + pipelineName + " is running " + location + ". Stop it first.");
    }

    /** Returns the existing paths that eventd has written. Those that identify the directory's owner come last. */
    public List<StoragePath> listPaths() {
        return Stream.concat(
                        Stream.of(
                                directory.savepoints().root(),
                                directory.checkpoints().root(),
                                directory.tempDirectory(),
                                directory.jobsDirectory(),
                                directory.deploymentStateFile()),
                        directory.listLockFiles().stream())
                .filter(path -> path.exists() || isSymbolicLink(path))
                .toList();
    }

    /** Follows no symbolic link, and keeps the directory if it holds other files. */
    public void deletePaths() {
        try {
            listPaths().forEach(StoragePath::delete);
            StoragePath root = directory.root();
            if (!isSymbolicLink(root) && root.listEntries().isEmpty()) {
                root.delete();
            }
        } catch (EventdException e) {
            throw new FatalException("Cannot delete the state in " + directory.root() + ": " + e.getCause(), e);
        }
    }

    private static boolean isSymbolicLink(StoragePath path) {
        return path.toLocalPath().filter(Files::isSymbolicLink).isPresent();
    }

    @Override
    public void close() {
        locks.forEach(StorageLock::close);
    }
}
