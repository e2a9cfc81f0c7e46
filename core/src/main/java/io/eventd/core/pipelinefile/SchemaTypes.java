package io.eventd.core.pipelinefile;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** JSON Schemas for the kinds of value that {@link ConfigNode} reads. Any scalar may be a variable, or be left empty. */
final class SchemaTypes {
    private static final String VARIABLE_PATTERN = "\\$\\{";

    private SchemaTypes() {}

    /** A mapping with exactly the keys that its parser accepts. */
    static final class Section {
        private final List<String> parserKeys;
        private final ObjectNode schema = createType("object", "null").put("additionalProperties", false);
        private final ObjectNode properties = schema.putObject("properties");

        private Section(List<String> parserKeys) {
            this.parserKeys = parserKeys;
        }

        Section allow(String key, ObjectNode type, String description) {
            properties.set(key, type.put("description", description));
            return this;
        }

        Section require(String key, ObjectNode type, String description) {
            schema.withArrayProperty("required").add(key);
            return allow(key, type, description);
        }

        ObjectNode build() {
            if (!Set.copyOf(properties.propertyNames()).equals(Set.copyOf(parserKeys))) {
                throw new IllegalStateException("The schema describes " + properties.propertyNames()
                        + ", but the parser accepts " + parserKeys);
            }
            return schema;
        }
    }

    static Section createSection(List<String> parserKeys) {
        return new Section(parserKeys);
    }

    static ObjectNode createAny() {
        return JsonNodeFactory.instance.objectNode();
    }

    static ObjectNode createReference(String definition) {
        return createAny().put("$ref", "#/definitions/" + definition);
    }

    static ObjectNode createScalar() {
        return createType("string", "number", "boolean", "null");
    }

    static ObjectNode createPattern(String pattern) {
        return createScalar().put("pattern", "^\\s*(?:" + pattern + ")?\\s*$|" + VARIABLE_PATTERN);
    }

    /** Requires a unit, except after 0. */
    static ObjectNode createDuration() {
        return createPattern("0|[-+]?[PpTt]*\\d.*[A-Za-z].*").put("minimum", 0).put("maximum", 0);
    }

    /** Suggests the keywords, and accepts every form that {@link ConfigNode#parseKeyword} does. */
    static ObjectNode createKeyword(List<String> keywords) {
        ObjectNode schema = createPattern(formatKeywordPattern(keywords));
        keywords.forEach(schema.putArray("examples")::add);
        return schema;
    }

    /** A list, or a scalar with commas. */
    static ObjectNode createList() {
        return createType("array", "string", "number", "boolean", "null").set("items", createScalar());
    }

    static ObjectNode createList(List<String> keywords) {
        return createList().set("items", createKeyword(keywords));
    }

    /** A mapping whose keys the user chooses. */
    static ObjectNode createMap(ObjectNode valueType) {
        return createType("object", "null").set("additionalProperties", valueType);
    }

    static ObjectNode createUnion(ObjectNode first, ObjectNode second) {
        ObjectNode schema = createAny();
        schema.putArray("anyOf").add(first).add(second);
        return schema;
    }

    private static ObjectNode createType(String... typeNames) {
        ObjectNode schema = createAny();
        List.of(typeNames).forEach(schema.putArray("type")::add);
        return schema;
    }

    /** JSON Schema has no flag for ignoring case. */
    private static String formatKeywordPattern(List<String> keywords) {
        return Pattern.compile("[a-z]")
                .matcher(String.join("|", keywords).replace("-", "[-_ ]"))
                .replaceAll(letter -> "[" + letter.group() + letter.group().toUpperCase(Locale.ROOT) + "]");
    }
}
