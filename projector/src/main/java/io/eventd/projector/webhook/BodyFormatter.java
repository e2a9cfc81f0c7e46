package io.eventd.projector.webhook;

import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TargetConfig;
import io.eventd.core.delivery.BodyTemplate;
import io.eventd.core.delivery.GroupFields;
import io.eventd.core.result.MetricRecord;
import io.eventd.projector.delivery.Delivery;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Formats the body of a request: the MetricRecord, or a template that is filled from it. Thread-safe. */
final class BodyFormatter {
    private final Pipeline pipeline;
    private final @Nullable BodyTemplate template;
    private final @Nullable BodyTemplate resolvedTemplate;

    BodyFormatter(Pipeline pipeline, TargetConfig.Webhook settings) {
        this.pipeline = pipeline;
        template = settings.body() == null ? null : new BodyTemplate(settings.body());
        resolvedTemplate = settings.resolvedBody() == null ? template : new BodyTemplate(settings.resolvedBody());
    }

    byte[] formatBody(Delivery delivery) {
        MetricRecord result = delivery.getResult();
        byte[] value = delivery.getSource().value();
        byte[] record = value == null ? addDimension(result).toJson() : value;
        BodyTemplate selected = result.payload() == null ? resolvedTemplate : template;
        if (selected == null) {
            return record;
        }
        ObjectNode variables = (ObjectNode) BodyTemplate.EXACT_READER.readTree(record);
        variables.put("pipeline", pipeline.name());
        variables.put("id", delivery.computeResultId());
        variables.put("status", result.payload() == null ? "resolved" : "firing");
        variables.put("time", Instant.ofEpochMilli(delivery.getTimeMillis()).toString());
        List<String> groupFields =
                GroupFields.listNames(variables.path("dimension").asString());
        GroupFields.decodeValues(groupFields, result.dimensionValue()).forEach(variables.putObject("by")::put);
        return selected.render(variables);
    }

    /** A tombstone has only its key, so the dimension comes from the pipeline file. */
    private MetricRecord addDimension(MetricRecord tombstone) {
        String dimension = pipeline.metrics().stream()
                .filter(metric -> metric.name().equals(tombstone.metric()))
                .map(Metric::dimension)
                .findFirst()
                .orElse(tombstone.dimension());
        return new MetricRecord(
                tombstone.metric(),
                dimension,
                tombstone.dimensionValue(),
                null,
                tombstone.windowEnd(),
                false,
                0,
                0,
                null);
    }
}
