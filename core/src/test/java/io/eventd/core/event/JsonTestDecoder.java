package io.eventd.core.event;

import io.eventd.core.json.JsonValueReader;
import java.util.List;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonPointer;
import tools.jackson.core.JsonToken;
import tools.jackson.core.filter.FilteringParserDelegate;
import tools.jackson.core.filter.JsonPointerBasedFilter;
import tools.jackson.core.filter.TokenFilter.Inclusion;
import tools.jackson.databind.json.JsonMapper;

/** Sets an event's fields from its JSON value, for tests that cannot use the formats module. The event time is the record timestamp. */
public final class JsonTestDecoder {
    private final List<FieldPath> fields;
    private final JsonValueReader valueReader = new JsonValueReader();

    public JsonTestDecoder(List<FieldPath> fields) {
        this.fields = fields;
    }

    public void decode(Event event) {
        event.eventTime = event.timestamp;
        for (int fieldIndex = 0; fieldIndex < fields.size(); fieldIndex++) {
            try (JsonParser parser = new FilteringParserDelegate(
                    JsonMapper.shared().createParser(event.copyValue()),
                    new JsonPointerBasedFilter(toPointer(fields.get(fieldIndex))),
                    Inclusion.ONLY_INCLUDE_ALL,
                    false)) {
                JsonToken token = parser.nextToken();
                valueReader.readValue(parser, token == null ? JsonToken.VALUE_NULL : token, event.getField(fieldIndex));
            }
        }
    }

    private static JsonPointer toPointer(FieldPath path) {
        JsonPointer pointer = JsonPointer.empty();
        for (FieldPath.Segment segment : path.segments()) {
            pointer = switch (segment) {
                case FieldPath.Name(String name) -> pointer.appendProperty(name);
                case FieldPath.Index(int index) -> pointer.appendIndex(index);
            };
        }
        return pointer;
    }
}
