package io.eventd.aggregator.failure;

import io.eventd.aggregator.failure.SnapshotFailure.FatalSnapshotException;
import io.eventd.aggregator.failure.SnapshotFailure.RetriableSnapshotException;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.EventdException;
import io.eventd.core.FatalException;
import java.util.regex.Pattern;

/** Recognizes and reports a checkpoint or savepoint that cannot be restored. */
public final class DamagedStateErrors {
    /** Flink's REST API reports a failure as text, and RocksDB's messages omit their status code. */
    private static final Pattern CORRUPT_FILE = Pattern.compile(
            "RocksDBException: .*(?i:corrupt|checksum mismatch|size mismatch|magic number|bad block|too short)");

    private static final Pattern MISSING_FILE = Pattern.compile(
            "FileNotFoundException: (.*/checkpoints/\\d+/.*No such file|File not found: .*/checkpoints/\\d+/)|NoSuchKeyException");

    private DamagedStateErrors() {}

    /** Returns true if a job's failure is a corrupt RocksDB file, or a missing file of a checkpoint. */
    public static boolean indicatesDamage(String rootCause) {
        return CORRUPT_FILE.matcher(rootCause).find() || indicatesMissingFile(rootCause);
    }

    public static boolean indicatesMissingFile(String rootCause) {
        return MISSING_FILE.matcher(rootCause).find();
    }

    /** Returns the error for the snapshot at {@code location}, or for the latest one in that directory. */
    public static FatalException createException(String location, String reason) {
        return new FatalSnapshotException(
                location,
                "The saved state in " + location + " is damaged: " + reason + ".\n"
                        + "If a file is missing, first check that every TaskManager has this directory at the same path. "
                        + FatalException.REPROCESS_HINT
                        + " To roll back to an intact savepoint, run `eventd upgrade` with --from-savepoint.",
                null);
    }

    /**
     * Returns the error for a failure of the file system, after which the snapshot at {@code location} may be intact. As
     * in {@link StoragePath}, that of an object store is retriable, so that an outage is not taken for damage.
     */
    public static EventdException createReadException(String location, Exception cause) {
        String message =
                "Cannot read the saved state in " + location + ": " + cause + ". Check the storage, and try again.";
        return StoragePath.parse(location).isLocal()
                ? new FatalSnapshotException(location, message, cause)
                : new RetriableSnapshotException(location, message, cause);
    }
}
