package io.eventd.aggregator.restore;

import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.FatalException;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A pipeline's savepoints. Those that the user requested are never deleted; of those that upgrades took, the latest few
 * are retained.
 */
public record SavepointDirectory(StoragePath root) {
    private static final Logger LOG = LoggerFactory.getLogger(SavepointDirectory.class);
    private static final int RETAINED_UPGRADE_SAVEPOINTS = 3;

    public StoragePath upgradesDirectory() {
        return root.resolve("upgrades");
    }

    Optional<SnapshotHandle> findLatest() {
        return Stream.concat(listSavepoints(root), listSavepoints(upgradesDirectory()))
                .map(SavepointDirectory::toSnapshotHandle)
                .max(Comparator.comparingLong(SnapshotHandle::number));
    }

    public void deleteOldUpgradeSavepoints() {
        listSavepoints(upgradesDirectory())
                .sorted(Comparator.comparingLong(
                        savepoint -> -toSnapshotHandle(savepoint).number()))
                .skip(RETAINED_UPGRADE_SAVEPOINTS)
                .forEach(StoragePath::deleteQuietly);
    }

    private static Stream<StoragePath> listSavepoints(StoragePath directory) {
        return directory.listEntries().stream().filter(SavepointDirectory::isIntact);
    }

    /** A savepoint commits no output, so a job can ignore a damaged one and resume from the latest checkpoint. */
    private static boolean isIntact(StoragePath savepoint) {
        if (!CheckpointDirectory.isComplete(savepoint)) {
            return false;
        }
        try {
            StateFileCheck.requireCompleteFiles(savepoint.location());
            return true;
        } catch (FatalException damage) {
            String cause =
                    String.valueOf(damage.getMessage()).lines().findFirst().orElseThrow();
            LOG.warn("Ignoring a savepoint; repair or delete it. {}", cause);
            return false;
        }
    }

    private static SnapshotHandle toSnapshotHandle(StoragePath savepoint) {
        return SnapshotHandle.ofUserOwned(savepoint.location());
    }
}
