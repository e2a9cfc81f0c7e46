package io.eventd.projector.search;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.delivery.GroupFields;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.MetricRecordWriter;
import io.eventd.kafka.TopicAdmin;
import io.eventd.projector.delivery.Delivery;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Formats the bulk action for a result. A document depends on its record alone. Not thread-safe. */
public final class DocumentWriter {
    private final Map<String, List<String>> groupFieldsByDimension = new HashMap<>();
    private final Map<String, String> fieldsByValueName = new HashMap<>();
    private final ByteWriter buffer = new ByteWriter();
    private final JsonGenerator json =
            MetricRecordWriter.JSON_FACTORY.createGenerator(ObjectWriteContext.empty(), buffer);

    /** Returns two lines: the action and the document. */
    public byte[] formatAction(Delivery delivery) {
        buffer.clear();
        json.writeStartObject().writeObjectPropertyStart("index");
        json.writeStringProperty("_id", delivery.computeResultId());
        // Purging a marker increments its version, which must stay below that of the next record.
        json.writeNumberProperty("version", 2 * delivery.getSource().offset());
        json.writeStringProperty("version_type", "external");
        json.writeEndObject().writeEndObject().writeRaw('\n');

        json.writeStartObject();
        String payload = delivery.getResult().payload();
        json.writeBooleanProperty("retracted", payload == null);
        if (payload == null) {
            writeMarker(delivery);
        } else {
            writeResult(delivery, payload);
        }
        json.writeEndObject().writeRaw('\n').flush();
        return buffer.toByteArray();
    }

    /**
     * A server forgets the version of a deleted document after {@code gc_deletes}, and a replay would then restore it. A
     * marker keeps the version, and has no field that a query for results could match. That of a trailing result is needed
     * only as long as Kafka keeps the tombstone.
     */
    private void writeMarker(Delivery delivery) {
        if (delivery.getResult().isTrailing()) {
            json.writeNumberProperty(
                    "expiresAt", delivery.getSource().timestamp() + TopicAdmin.TOMBSTONE_RETENTION.toMillis());
        }
    }

    private void writeResult(Delivery delivery, String payload) {
        MetricRecord result = delivery.getResult();
        writeTime("@timestamp", delivery.getTimeMillis());
        json.writeStringProperty("metric", result.metric());
        json.writeStringProperty("dimension", result.dimension());
        json.writeStringProperty("dimensionValue", result.dimensionValue());
        writeTime("windowStart", result.windowStart());
        writeTime("windowEnd", result.windowEnd());
        json.writeBooleanProperty("closed", result.closed());
        json.writeNumberProperty("generation", result.generation());
        json.writeNumberProperty("events", result.events());

        json.writeObjectPropertyStart("by");
        List<String> groupFields = groupFieldsByDimension.computeIfAbsent(result.dimension(), GroupFields::listNames);
        GroupFields.decodeValues(groupFields, result.dimensionValue()).forEach(json::writeStringProperty);
        json.writeEndObject();

        JsonNode values = JsonMapper.shared().readTree(payload);
        writeValues("numbers", values, JsonNode::isNumber);
        writeValues("texts", values, value -> value.isString() || value.isBoolean());
        json.writeName("payload").writeRawValue(payload);
    }

    /** As text, because the default date format reads a small number, such as 2024, as a year. */
    private void writeTime(String name, @Nullable Long millis) {
        if (millis != null) {
            json.writeStringProperty(name, Instant.ofEpochMilli(millis).toString());
        }
    }

    /** Writes the values that have the type, and such elements of arrays. An entry of a ranking counts as its group. */
    private void writeValues(String objectName, JsonNode values, Predicate<JsonNode> hasType) {
        json.writeObjectPropertyStart(objectName);
        Set<String> usedNames = new HashSet<>();
        for (Map.Entry<String, JsonNode> entry : values.properties()) {
            JsonNode value = entry.getValue();
            if (hasType.test(value)) {
                json.writeName(allocateFieldName(entry.getKey(), usedNames));
                writeScalar(value);
            } else if (value.isArray()) {
                List<JsonNode> elements = value.valueStream()
                        .map(element -> element.isObject() ? element.path("dimensionValue") : element)
                        .filter(hasType)
                        .toList();
                if (!elements.isEmpty()) {
                    json.writeArrayPropertyStart(allocateFieldName(entry.getKey(), usedNames));
                    elements.forEach(this::writeScalar);
                    json.writeEndArray();
                }
            }
        }
        json.writeEndObject();
    }

    private String allocateFieldName(String valueName, Set<String> usedNames) {
        return GroupFields.addDistinctName(
                fieldsByValueName.computeIfAbsent(valueName, GroupFields::toFieldName), usedNames);
    }

    private void writeScalar(JsonNode value) {
        if (value.isNumber()) {
            json.writeNumber(value.numberValue().doubleValue());
        } else {
            json.writeString(value.asString());
        }
    }
}
