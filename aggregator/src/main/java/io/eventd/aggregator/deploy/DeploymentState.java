package io.eventd.aggregator.deploy;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.core.FatalException;
import io.eventd.core.VersionedJson;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The contents of {@code releases.json}: which revision the state belongs to, and which upgrade is in progress. It is a
 * write-ahead record, saved before each action that it describes.
 *
 * @param pendingUpgrade non-null while an upgrade may have left no job running
 * @param candidateRevision the revision that an upgrade has submitted. Its first checkpoint makes it the current one
 * @param supersededDigests the digests of the pipeline files that upgrades have replaced
 * @param reprocessCheckpoint the first checkpoint of a start with {@code --reprocess}; 0 after a start without that
 *     flag
 */
record DeploymentState(
        @JsonProperty("format") int format,
        @JsonProperty("pipeline") @Nullable String pipelineName,
        @JsonProperty("current") @Nullable JobRevision currentRevision,
        @JsonProperty("intent") @Nullable PendingUpgrade pendingUpgrade,
        @JsonProperty("candidate") @Nullable JobRevision candidateRevision,
        @JsonProperty("superseded") Set<String> supersededDigests,
        @JsonProperty("reprocessedAt") long reprocessCheckpoint) {
    private static final int FORMAT = 1;

    /** The pipeline file that an upgrade applies, and its options. */
    record PendingUpgrade(
            @JsonProperty("file") String pipelineDigest,
            @JsonProperty("choices") RestoreOptions options) {
        /** The upgrade's outcome is decided; it only remains to ensure that the current revision runs. */
        static final PendingUpgrade RESUME = new PendingUpgrade("", RestoreOptions.NONE);
    }

    static DeploymentState read(StateDirectory stateDirectory) {
        if (!stateDirectory.deploymentStateFile().exists()) {
            return new DeploymentState(FORMAT, null, null, null, null, Set.of(), 0);
        }
        try {
            JsonNode tree = JsonMapper.shared()
                    .readTree(stateDirectory.deploymentStateFile().readBytes());
            return VersionedJson.read(
                    tree, FORMAT, stateDirectory.deploymentStateFile().toString(), DeploymentState.class);
        } catch (JacksonException failure) {
            throw new FatalException(
                    "Cannot read " + stateDirectory.deploymentStateFile()
                            + ", which is corrupt. Delete it, and start the pipeline with its latest file.",
                    failure);
        }
    }

    /** Reads the state, and promotes a candidate that completed a checkpoint before its upgrade was interrupted. */
    static DeploymentState readResolved(StateDirectory stateDirectory) {
        return read(stateDirectory)
                .promoteCandidateIfCheckpointed(stateDirectory.checkpoints().getLatestNumber());
    }

    /** Fails if the directory belongs to another pipeline. */
    static void requirePipelineName(StateDirectory stateDirectory, String expectedName) {
        String storedName = read(stateDirectory).pipelineName();
        if (storedName != null && !storedName.equals(expectedName)) {
            throw new FatalException(stateDirectory.root() + " holds the state of the pipeline " + storedName
                    + ", not of " + expectedName
                    + ". A pipeline's name cannot change: restore it, or choose another directory with --data.");
        }
    }

    DeploymentState save(StateDirectory stateDirectory) {
        stateDirectory.deploymentStateFile().writeBytes(JsonMapper.shared().writeValueAsBytes(this));
        return this;
    }

    DeploymentState withPendingUpgrade(@Nullable PendingUpgrade upgrade, @Nullable JobRevision candidate) {
        return new DeploymentState(
                format, pipelineName, currentRevision, upgrade, candidate, supersededDigests, reprocessCheckpoint);
    }

    DeploymentState withPipelineName(String name) {
        return new DeploymentState(
                format,
                name,
                currentRevision,
                pendingUpgrade,
                candidateRevision,
                supersededDigests,
                reprocessCheckpoint);
    }

    DeploymentState withReprocessCheckpoint(long checkpoint) {
        return new DeploymentState(
                format,
                pipelineName,
                currentRevision,
                pendingUpgrade,
                candidateRevision,
                supersededDigests,
                checkpoint);
    }

    /**
     * @param supersedePrevious whether a later start with the previous pipeline file keeps this revision's definitions
     */
    DeploymentState withCurrentRevision(JobRevision revision, boolean supersedePrevious) {
        Set<String> digests = new TreeSet<>(supersededDigests);
        if (supersedePrevious && currentRevision != null) {
            digests.add(currentRevision.pipelineDigest());
        }
        digests.remove(revision.pipelineDigest());
        return new DeploymentState(format, pipelineName, revision, null, null, digests, reprocessCheckpoint);
    }

    /** Makes the candidate the current revision if it has completed a checkpoint. */
    DeploymentState promoteCandidateIfCheckpointed(long latestCheckpoint) {
        return candidateRevision != null && latestCheckpoint > candidateRevision.precedingCheckpoint()
                ? withCurrentRevision(candidateRevision, true).withPendingUpgrade(PendingUpgrade.RESUME, null)
                : this;
    }
}
