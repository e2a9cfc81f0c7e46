package io.eventd.aggregator.restore;

import io.eventd.aggregator.source.SourceStateReader;
import io.eventd.core.upgrade.SnapshotMetadata;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;

/**
 * A complete checkpoint or savepoint.
 *
 * @param number its checkpoint number in the journal
 * @param claimable whether the restored job takes ownership of its files, to reuse and later delete them
 */
public record SnapshotHandle(String location, long number, boolean claimable) {
    /** Returns a handle that is restored in {@code NO_CLAIM} mode. */
    public static SnapshotHandle ofUserOwned(String location) {
        return new SnapshotHandle(
                location, SourceStateReader.readSnapshotMetadata(location).checkpointId(), false);
    }

    public SnapshotMetadata readMetadata() {
        return SourceStateReader.readSnapshotMetadata(location);
    }

    public SavepointRestoreSettings toRestoreSettings() {
        return SavepointRestoreSettings.forPath(
                location, false, claimable ? RecoveryClaimMode.CLAIM : RecoveryClaimMode.NO_CLAIM);
    }
}
