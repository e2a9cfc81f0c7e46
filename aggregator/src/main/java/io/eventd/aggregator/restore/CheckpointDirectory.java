package io.eventd.aggregator.restore;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.EventdException;
import io.eventd.core.Throwables;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A pipeline's checkpoints, stored as {@code BASE/chk-ID}. The checkpoint number, which the journal also uses, is
 * {@code BASE + ID}. Flink's id decreases at a rollback or reprocessing, but the base then increases by more, so
 * numbers only increase.
 */
public record CheckpointDirectory(StoragePath root) {
    private static final String PREFIX = "chk-";
    private static final String METADATA = "_metadata";
    private static final String PROBE_FILE = "write-probe";
    private static final int PROBE_BYTES = 64 << 10;

    /** Flink writes the metadata file last, and atomically. */
    static boolean isComplete(StoragePath snapshot) {
        return snapshot.resolve(METADATA).exists();
    }

    Optional<SnapshotHandle> findLatest() {
        return findLatestPath()
                .map(checkpoint -> new SnapshotHandle(checkpoint.location(), parseCheckpointNumber(checkpoint), true));
    }

    /** Returns the number of the latest complete checkpoint, or 0 if there is none. */
    public long getLatestNumber() {
        return findLatestPath().map(CheckpointDirectory::parseCheckpointNumber).orElse(0L);
    }

    /** Throws a FatalException if a file of the latest checkpoint is missing or truncated on this machine. */
    public void requireCompleteFiles() {
        findLatest().ifPresent(checkpoint -> StateFileCheck.requireCompleteFiles(checkpoint.location()));
    }

    /** Writes and deletes a small file, and returns a message if that fails, as it does on a full disk. */
    public Optional<String> findWriteError() {
        StoragePath probe = root.resolve(PROBE_FILE);
        try {
            probe.writeBytes(new byte[PROBE_BYTES]);
            probe.deleteQuietly();
            return Optional.empty();
        } catch (EventdException failure) {
            return Optional.of("Cannot write to " + root + ": " + Throwables.getRootCause(failure));
        }
    }

    /** A running job may delete all the listed checkpoints before they are examined, so the listing is repeated. */
    private Optional<StoragePath> findLatestPath() {
        List<StoragePath> examined = List.of();
        while (true) {
            List<StoragePath> checkpoints = listCheckpoints()
                    .sorted(Comparator.comparingLong(CheckpointDirectory::parseCheckpointNumber)
                            .reversed())
                    .toList();
            Optional<StoragePath> latest =
                    checkpoints.stream().filter(CheckpointDirectory::isComplete).findFirst();
            if (latest.isPresent() || checkpoints.equals(examined)) {
                return latest;
            }
            examined = checkpoints;
        }
    }

    private static long parseCheckpointNumber(StoragePath checkpoint) {
        return parseCheckpointBase(checkpoint)
                + Long.parseLong(checkpoint.getName().substring(PREFIX.length()));
    }

    private static long parseCheckpointBase(StoragePath checkpoint) {
        return Long.parseLong(checkpoint.getParent().getName());
    }

    /**
     * Deletes all checkpoints but the latest, and the shared files that it does not reference. No job may be running.
     */
    public void deleteAllExceptLatest() {
        findLatestPath().ifPresent(checkpoint -> {
            String metadata = new String(checkpoint.resolve(METADATA).readBytes(), ISO_8859_1);
            listCheckpoints().filter(other -> !other.equals(checkpoint)).forEach(StoragePath::deleteQuietly);
            listBaseDirectories()
                    .flatMap(base -> base.resolve("shared").listEntries().stream())
                    .filter(file -> !metadata.contains(file.getName()))
                    .forEach(StoragePath::deleteQuietly);
        });
    }

    /**
     * Deletes the state that a rollback or reprocessing has superseded. Checkpoints of different bases share no files.
     */
    public void deleteEarlierBases() {
        findLatestPath()
                .ifPresent(latest -> listBaseDirectories()
                        .filter(base -> Long.parseLong(base.getName()) < parseCheckpointBase(latest))
                        .forEach(StoragePath::deleteQuietly));
    }

    private Stream<StoragePath> listBaseDirectories() {
        return root.listEntries().stream().filter(base -> base.getName().matches("\\d+"));
    }

    private Stream<StoragePath> listCheckpoints() {
        return listBaseDirectories()
                .flatMap(base -> base.listEntries().stream())
                .filter(path -> path.getName().matches(PREFIX + "\\d+"));
    }
}
