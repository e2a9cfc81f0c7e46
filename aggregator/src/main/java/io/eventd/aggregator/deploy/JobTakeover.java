package io.eventd.aggregator.deploy;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which job runs when a JobManager becomes the leader. Normally that is the job that Flink has recovered.
 * Otherwise the JobManager submits one as at any start.
 */
public final class JobTakeover {
    private static final Logger LOG = LoggerFactory.getLogger(JobTakeover.class);

    private final StateDirectory stateDirectory;
    private final Pipeline configured;
    private final RestoreOptions flags;
    private final Map<String, String> defaults;
    private final Map<String, String> overrides;
    private final JobArtifact artifact = JobArtifact.ofCurrentBuild(null);
    /** Any later revision makes this process's pipeline file and flags obsolete. */
    private final @Nullable JobRevision revisionAtStartup;

    /**
     * @param defaults Flink options that the pipeline file overrides
     * @param overrides Flink options that override the pipeline file
     */
    public JobTakeover(
            StateDirectory stateDirectory,
            Pipeline configured,
            RestoreOptions flags,
            Map<String, String> defaults,
            Map<String, String> overrides) {
        this.stateDirectory = stateDirectory;
        this.configured = configured;
        this.flags = flags;
        this.defaults = defaults;
        this.overrides = overrides;
        DeploymentState.requirePipelineName(stateDirectory, configured.name());
        revisionAtStartup = DeploymentState.read(stateDirectory).currentRevision();
    }

    public Deployment createDeployment(FlinkClusterClient cluster) {
        var descriptor = new ClusterDescriptor(cluster.address(), artifact.computeBuildId(), defaults, overrides);
        return new Deployment(configured.name(), stateDirectory, cluster, descriptor);
    }

    /** Returns the job that runs from now on. The caller must hold the jobs lock, and may retry after a failure. */
    public JobID takeOver(Deployment deployment) {
        deployment.descriptor().save(stateDirectory);
        deployment.completeInterruptedUpgrade();
        Optional<JobID> recovered = deployment.cluster().findRunningJob(configured.name());
        if (recovered.isPresent() && !mustReplaceJob(deployment.descriptor())) {
            return recovered.get();
        }
        recovered.ifPresent(deployment.cluster()::cancelJob);
        JobID jobId = StartupSubmitter.submit(deployment, configured, flags, artifact);
        Optional.ofNullable(DeploymentState.read(stateDirectory).currentRevision())
                .ifPresent(JobGraphStore.of(stateDirectory)::deleteAllExcept);
        return jobId;
    }

    private boolean mustReplaceJob(ClusterDescriptor cluster) {
        DeploymentState state = DeploymentState.read(stateDirectory);
        JobRevision current = state.currentRevision();
        if (current == null || !JobGraphStore.of(stateDirectory).isRunnableOn(current, cluster)) {
            return true;
        }
        if (!current.equals(revisionAtStartup)) {
            return false;
        }
        try {
            StartupRequest request = StartupRequest.resolve(configured, flags, state, stateDirectory);
            if (!request.options().reprocess() && request.pipelineDigest().equals(current.pipelineDigest())) {
                return false;
            }
            JobPlanner.forStream(request.pipeline(), request.options(), stateDirectory)
                    .preview()
                    .upgradePlan()
                    .approve(request.options().reset());
            return true;
        } catch (FatalException rejection) {
            LOG.warn(
                    "The recovered job continues, because this pipeline file cannot replace it. {}",
                    rejection.getMessage());
            return false;
        }
    }
}
