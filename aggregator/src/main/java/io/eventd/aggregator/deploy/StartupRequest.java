package io.eventd.aggregator.deploy;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.SnapshotHandle;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.core.config.Pipeline;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a managed cluster runs when it starts. A restart policy starts the process with its original pipeline file and
 * flags, which an upgrade or a completed reprocessing may have made obsolete.
 *
 * @param pipelineDigest identifies the pipeline file whose definitions apply
 * @param completesUpgrade whether this start completes an interrupted upgrade
 */
record StartupRequest(Pipeline pipeline, String pipelineDigest, RestoreOptions options, boolean completesUpgrade) {
    private static final Logger LOG = LoggerFactory.getLogger(StartupRequest.class);

    /** Reconciles the process's arguments with the deployment state. */
    static StartupRequest resolve(
            Pipeline configured, RestoreOptions flags, DeploymentState state, StateDirectory stateDirectory) {
        String digest = JobRevision.digestPipeline(configured);
        DeploymentState.PendingUpgrade pending = state.pendingUpgrade();
        if (pending != null && pending.pipelineDigest().equals(digest)) {
            LOG.warn("Completing the interrupted upgrade to this pipeline file.");
            return new StartupRequest(configured, digest, pending.options(), true);
        }

        JobRevision current = state.currentRevision();
        boolean superseded = state.supersededDigests().contains(digest);
        boolean hasRun =
                superseded || (current != null && current.pipelineDigest().equals(digest));
        RestoreOptions options = flags;
        if (flags.reprocess() && hasRun && hasReprocessed(state, stateDirectory)) {
            LOG.warn("An earlier start with --reprocess has reprocessed the input, so the pipeline only resumes."
                    + " Use `eventd upgrade --reprocess` to reprocess it again.");
            options = new RestoreOptions(flags.reset(), false, null, null);
        }

        if (superseded && current != null && !options.discardsCommittedOutput()) {
            Optional<SnapshotHandle> latest = stateDirectory.findLatestSnapshot();
            if (latest.isPresent()) {
                LOG.warn("An upgrade has superseded this pipeline file, so the upgraded source, metrics and parallelism"
                        + " apply. Start with the newer file, or return to this one with `eventd upgrade`.");
                Pipeline upgraded = withSavedDefinitions(configured, latest.get(), current.parallelism());
                return new StartupRequest(upgraded, current.pipelineDigest(), options, false);
            }
        }
        return new StartupRequest(configured, digest, options, false);
    }

    /** Returns the pipeline with its own connections, and the source and metrics of the snapshot. */
    static Pipeline withSavedDefinitions(Pipeline configured, SnapshotHandle snapshot, int parallelism) {
        Map<String, String> flinkOptions = new HashMap<>(configured.flink());
        flinkOptions.put(JobRevision.PARALLELISM_KEY, Integer.toString(parallelism));
        return snapshot.readMetadata()
                .definitions()
                .currentEpoch()
                .applyTo(configured)
                .withFlink(flinkOptions);
    }

    private static boolean hasReprocessed(DeploymentState state, StateDirectory stateDirectory) {
        return state.reprocessCheckpoint() > 0
                && stateDirectory.checkpoints().getLatestNumber() >= state.reprocessCheckpoint();
    }
}
