package io.eventd.core.upgrade;

import io.eventd.core.config.Pipeline;
import io.eventd.core.event.FieldPath;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.OperatorMetadata;
import io.eventd.core.metric.RowLayouts;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.PlanProgress;
import io.eventd.core.plan.SourceNode;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Derives what happens to the state of the keyed operators when a job resumes from a snapshot with a new file. */
final class OperatorMigration {
    private final Pipeline pipeline;
    private final SnapshotMetadata snapshot;
    private final PipelinePlan previousPlan;
    private final OperatorMetadata previous;
    private final PlanProgress previousProgress;

    /** The pipeline's sources must be compatible with those of the snapshot. */
    OperatorMigration(Pipeline pipeline, SnapshotMetadata snapshot) {
        this.pipeline = pipeline;
        this.snapshot = snapshot;
        DefinitionEpoch previousEpoch = recordFields(snapshot.definitions().currentEpoch());
        previousPlan = PipelinePlan.of(previousEpoch);
        previous = previousEpoch.operators();
        previousProgress = new PlanProgress(previousEpoch, previousPlan, snapshot.listInputProgress());
    }

    /** Returns the epoch with the row layouts of its keyed operators, and of no other. */
    static DefinitionEpoch recordFields(DefinitionEpoch epoch) {
        PipelinePlan plan = PipelinePlan.of(epoch);
        RowLayouts layouts = RowLayouts.of(plan);
        Map<String, List<List<FieldPath>>> fieldsByStateName = new TreeMap<>();
        for (KeyedOperatorNode operator : plan.keyedOperators()) {
            List<List<FieldPath>> fields = IntStream.range(0, operator.inputs().size())
                    .mapToObj(index -> layouts.getFields(operator, index))
                    .toList();
            fieldsByStateName.put(operator.stateName(), fields);
        }
        OperatorMetadata metadata = epoch.operators();
        return epoch.withOperators(new OperatorMetadata(
                metadata.previousMaxDepth(), metadata.sourceIds(), metadata.finalTimes(), fieldsByStateName));
    }

    /** Returns the time through which the previous job may have deleted the windows of a version. */
    long computeCleanupTime(MetricVersion version) {
        int index = snapshot.definitions().currentEpoch().metricVersions().indexOf(version);
        return Math.max(
                version.cleanupTime(),
                previousProgress.computeLatenessCutoff(
                        previousPlan.metrics().get(index).input(), version));
    }

    /** Returns the time through which live input cannot change the windows of a metric of the new file. */
    long computeLatenessCutoff(MetricNode node) {
        DefinitionEpoch epoch = DefinitionHistory.createInitial(pipeline).currentEpoch();
        return new PlanProgress(epoch, PipelinePlan.of(pipeline), snapshot.listInputProgress())
                .computeLatenessCutoff(
                        node.input(),
                        epoch.findCurrentVersion(node.metric().name()).orElseThrow());
    }

    /** Returns the next epoch with the metadata of its operators. */
    DefinitionEpoch completeEpoch(DefinitionEpoch epoch) {
        return recordFields(epoch.withOperators(createMetadata()));
    }

    private OperatorMetadata createMetadata() {
        Map<String, String> sourceIds = new TreeMap<>();
        Map<String, Long> finalTimes = new TreeMap<>();
        for (SourceNode old : previousPlan.sources()) {
            old.config().findSameSource(pipeline.sources()).ifPresent(source -> {
                String sourceId = previous.getSourceId(old.config());
                if (previousPlan.maxDepth() > 0 && !sourceId.equals(Collections.min(source.topics()))) {
                    sourceIds.put(source.name(), sourceId);
                }
                if (previousPlan.keyedOperators().stream().anyMatch(operator -> operator.ordersRowsOf(old))
                        && !old.isTable()) {
                    finalTimes.put(source.name(), previousProgress.computeFinalTime(old));
                }
            });
        }
        return new OperatorMetadata(
                Math.max(previous.previousMaxDepth(), previousPlan.maxDepth()),
                sourceIds,
                finalTimes,
                previous.fieldsByStateName());
    }
}
