package io.eventd.core.config;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code targets}. It is never stored, and is no part of a fingerprint.
 *
 * @param type the keyword in the pipeline file
 * @param metrics sorted; empty for all metrics, including those that an upgrade adds
 */
public record TargetConfig(String name, String type, List<String> metrics, HttpSettings http, Destination destination)
        implements Serializable {

    /** The settings that depend on the type. */
    public sealed interface Destination extends Serializable {}

    /** An index of OpenSearch or Elasticsearch. */
    public record SearchIndex(String index) implements Destination {}

    /**
     * A URL that receives each result.
     *
     * @param body the JSON text of a template, or null to send the MetricRecord
     * @param resolvedBody replaces {@code body} for a retraction, unless it is null
     */
    public record Webhook(@Nullable String body, @Nullable String resolvedBody) implements Destination {
        /** Omits the templates, which may contain secrets. */
        @Override
        public String toString() {
            return "webhook settings";
        }
    }

    public boolean includesMetric(String metric) {
        return metrics.isEmpty() || metrics.contains(metric);
    }
}
