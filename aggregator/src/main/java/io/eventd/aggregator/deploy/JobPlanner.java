package io.eventd.aggregator.deploy;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.RestorePlan;
import io.eventd.aggregator.restore.RestorePlanner;
import io.eventd.aggregator.restore.RestoreSource;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.plan.PluginRequirements;
import io.eventd.core.upgrade.UpgradePlan;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.ModelTopic;
import io.eventd.kafka.TopicAdmin;
import java.util.List;

/**
 * The first of the two steps by which every job starts: plan, then submit. Planning derives the definitions and the
 * snapshot to restore, rejects changes that the options do not allow, creates the pipeline's topics and stores its models.
 */
public final class JobPlanner {
    private final RestorePlanner restorePlanner;
    private final InputMode mode;
    private boolean topicsCreated;

    private JobPlanner(Pipeline pipeline, RestoreOptions options, RestoreSource source, InputMode mode) {
        this.restorePlanner = new RestorePlanner(pipeline, options, source);
        this.mode = mode;
    }

    /** For a job that continues from the latest snapshot in {@code stateDirectory}. */
    static JobPlanner forStream(Pipeline pipeline, RestoreOptions options, StateDirectory stateDirectory) {
        return forStream(pipeline, options, new RestoreSource.Directory(stateDirectory, false));
    }

    static JobPlanner forStream(Pipeline pipeline, RestoreOptions options, RestoreSource.Directory source) {
        return new JobPlanner(pipeline, options, source, InputMode.STREAM);
    }

    /** For a job on complete files, which has no earlier state. */
    public static JobPlanner forFiles(Pipeline pipeline, InputMode mode) {
        return new JobPlanner(pipeline, RestoreOptions.NONE, new RestoreSource.None(), mode);
    }

    public static JobPlanner forFlinkRun(Pipeline pipeline, RestoreOptions options, RestoreSource.FlinkRun source) {
        return new JobPlanner(pipeline, options, source, InputMode.STREAM);
    }

    /** Plans the job. No job of this pipeline may be running. */
    public JobPlan plan() {
        return plan(restorePlanner.plan());
    }

    /** Like {@link #plan()}, but waits for as long as Kafka is unavailable. */
    public JobPlan planWhenKafkaIsAvailable() {
        return KafkaClientFactory.of(restorePlanner.pipeline()).retryDuringOutage(this::plan);
    }

    /** Returns what would be restored now. It changes nothing, so it is safe while a job is running. */
    RestorePlan preview() {
        return restorePlanner.preview();
    }

    /**
     * Completes a restore plan. An upgrade first passes a {@link #preview}, so that the topics are created before it
     * stops the running job.
     */
    JobPlan plan(RestorePlan restorePlan) {
        Pipeline pipeline = restorePlanner.pipeline();
        UpgradePlan upgradePlan = restorePlan.upgradePlan();
        DefinitionHistory definitions =
                upgradePlan.approve(restorePlanner.options().reset());
        if (!topicsCreated) {
            TopicAdmin.createOrUpdateTopics(pipeline);
            ModelTopic.writeModels(pipeline, PluginRequirements.of(pipeline).modelDigests());
            topicsCreated = true;
        }
        List<String> steps = upgradePlan.steps().stream().map(Object::toString).toList();
        return new JobPlan(new JobSpec(pipeline, definitions, mode), restorePlan.snapshot(), steps);
    }
}
