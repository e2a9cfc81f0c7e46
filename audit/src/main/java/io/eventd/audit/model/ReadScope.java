package io.eventd.audit.model;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.repair.RepairIndex;
import java.util.List;

/**
 * How one range of a source's records was read: by the live splits of an epoch, or by a backfill.
 *
 * @param versions the metric versions that the records feed
 * @param rejectsLateEvents false in a backfill
 */
record ReadScope(
        int epochIndex,
        DefinitionEpoch epoch,
        List<MetricVersion> versions,
        RepairIndex repairs,
        boolean rejectsLateEvents) {
    static ReadScope ofLiveSplits(int epochIndex, DefinitionEpoch epoch) {
        return new ReadScope(epochIndex, epoch, epoch.metricVersions(), RepairIndex.EMPTY, true);
    }

    static ReadScope ofBackfill(int epochIndex, DefinitionEpoch epoch, Backfill backfill, RepairIndex repairs) {
        return new ReadScope(epochIndex, epoch, epoch.listMetricVersions(backfill), repairs, false);
    }

    PipelinePlan createPlan() {
        return PipelinePlan.of(epoch, versions);
    }

    /** Returns the metrics downstream of {@code source}. */
    List<String> listMetricNames(SourceConfig source) {
        return versions.stream()
                .filter(version -> version.input().readsFrom(source))
                .map(version -> version.metric().name())
                .distinct()
                .toList();
    }
}
