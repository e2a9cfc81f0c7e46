package io.eventd.core.value;

import tools.jackson.core.JsonGenerator;
import tools.jackson.core.json.UTF8JsonGenerator;

/** Writes a value as JSON. Numbers have the format of {@link ValueText}. */
public final class ValueJson {
    private ValueJson() {}

    public static void write(Value value, JsonGenerator json) {
        switch (value.kind()) {
            case NULL -> json.writeNull();
            case BOOLEAN -> json.writeBoolean(value.isTrue());
            case JSON -> json.writeRawValue(value.text());
            case TEXT -> {
                if (json instanceof UTF8JsonGenerator) {
                    json.writeUTF8String(value.utf8().array(), 0, value.utf8().size());
                } else {
                    json.writeString(value.text());
                }
            }
            case NUMBER -> {
                if (value.isCompact()) {
                    int first = ValueText.formatCompact(value);
                    json.writeRawValue(value.digitBuffer, first, value.digitBuffer.length - first);
                } else {
                    json.writeRawValue(ValueText.formatWide(value));
                }
            }
        }
    }
}
