package io.eventd.redis.batch;

import io.eventd.core.config.Metric;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.result.RetentionPolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds the current {@link RetentionPolicies}. The journal takes precedence over the pipeline file, so an upgrade needs
 * no restart of the projector. One thread updates it, and any may read it.
 */
public final class RetentionPolicyTracker {
    private final List<Metric> fileMetrics;
    private volatile RetentionPolicies policies;

    public RetentionPolicyTracker(List<Metric> fileMetrics) {
        this.fileMetrics = fileMetrics;
        policies = new RetentionPolicies(indexByName(fileMetrics), computeMaxTtlMillis(fileMetrics), 1, 0);
    }

    public RetentionPolicies getPolicies() {
        return policies;
    }

    /** {@code history} is null if the journal has no definitions yet. */
    public void updatePolicies(@Nullable DefinitionHistory history) {
        RetentionPolicies previous = policies;
        if (history == null) {
            policies = new RetentionPolicies(
                    previous.byMetric(),
                    previous.maxTtlMillis(),
                    previous.firstCheckpointId(),
                    Math.max(1, previous.revision()));
            return;
        }
        List<Metric> currentMetrics = history.currentEpoch().currentMetricVersions().stream()
                .map(MetricVersion::metric)
                .toList();
        List<Metric> allMetrics = new ArrayList<>(fileMetrics);
        history.epochs().forEach(epoch -> epoch.metricVersions().forEach(version -> allMetrics.add(version.metric())));
        allMetrics.addAll(currentMetrics);

        Map<String, RetentionPolicy> byMetric = indexByName(allMetrics);
        boolean changed = !previous.includesJournal() || !byMetric.equals(previous.byMetric());
        policies = new RetentionPolicies(
                byMetric,
                computeMaxTtlMillis(currentMetrics),
                history.currentEpoch().firstCheckpointId(),
                previous.revision() + (changed ? 1 : 0));
    }

    /** The last metric with each name takes precedence. */
    private static Map<String, RetentionPolicy> indexByName(List<Metric> metrics) {
        Map<String, RetentionPolicy> byMetric = new HashMap<>();
        metrics.forEach(metric -> byMetric.put(metric.name(), RetentionPolicy.of(metric)));
        return byMetric;
    }

    private static long computeMaxTtlMillis(List<Metric> metrics) {
        return metrics.stream()
                .filter(metric -> metric.window().hasBounds())
                .map(RetentionPolicy::of)
                .mapToLong(RetentionPolicies::getTtlMillis)
                .max()
                .orElse(RetentionPolicies.MIN_DEFAULT_TTL_MILLIS);
    }
}
