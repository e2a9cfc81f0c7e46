package io.eventd.aggregator.operator;

import io.eventd.aggregator.failure.FatalErrors;
import io.eventd.core.FatalException;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.plan.PluginRequirements;
import io.eventd.core.plugin.Model;
import io.eventd.engine.JobSpec;
import io.eventd.kafka.ModelTopic;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** Keeps a job's models open while one operator runs. */
final class OperatorPlugins implements Serializable {
    private static final long serialVersionUID = 1;

    /** Empty while the operator is serialized. */
    private final List<Model> models = new ArrayList<>();

    /** Must precede compilation, which would turn the call of a missing function or model into null. */
    void open(JobSpec job) {
        try {
            acquireModels(job);
        } catch (FatalException fatal) {
            throw FatalErrors.suppressRestart(fatal);
        }
    }

    private void acquireModels(JobSpec job) {
        PluginRequirements requirements = PluginRequirements.of(List.of(job.epoch()));
        List<String> missingFunctions = requirements.findMissingFunctions();
        if (!missingFunctions.isEmpty()) {
            throw new FatalException("The job's definitions call " + String.join(", ", missingFunctions)
                    + ", which no plugin provides. Put that version's jar on the plugin path.");
        }
        // Without models of its own, the job may lack the runtime.
        if (!requirements.modelDigests().isEmpty()) {
            PluginRequirements.of(listEvaluatedEpochs(job))
                    .modelDigests()
                    .forEach(digest -> models.add(ModelTopic.acquireModel(job.pipeline(), digest)));
        }
    }

    /** A backfill also evaluates the definitions that precede it, so as not to repeat their dead letters. */
    private static List<DefinitionEpoch> listEvaluatedEpochs(JobSpec job) {
        List<DefinitionEpoch> epochs = job.definitions().epochs();
        List<DefinitionEpoch> evaluated = new ArrayList<>(List.of(job.epoch()));
        for (Backfill backfill : job.epoch().listBackfills()) {
            epochs.reversed().stream()
                    .filter(epoch -> epoch.firstCheckpointId() < backfill.id())
                    .findFirst()
                    .ifPresent(evaluated::add);
        }
        return evaluated;
    }

    void close() {
        models.forEach(Model::release);
        models.clear();
    }
}
