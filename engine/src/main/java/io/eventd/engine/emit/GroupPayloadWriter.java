package io.eventd.engine.emit;

import io.eventd.core.metric.CompiledMetric;
import java.util.function.Consumer;
import tools.jackson.core.JsonGenerator;

/** Writes the values of the most recently evaluated group as a JSON object. */
public record GroupPayloadWriter(CompiledMetric metric) implements Consumer<JsonGenerator> {
    @Override
    public void accept(JsonGenerator json) {
        json.writeStartObject();
        metric.writeValues(json);
        json.writeEndObject();
    }
}
