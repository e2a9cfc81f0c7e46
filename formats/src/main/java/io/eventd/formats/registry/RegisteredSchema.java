package io.eventd.formats.registry;

import java.util.Map;

/**
 * A schema with all its direct and indirect references.
 *
 * @param type {@code AVRO}, {@code PROTOBUF} or {@code JSON}
 * @param textByReferenceName iterates in dependency order: each schema follows those that it references
 */
public record RegisteredSchema(String type, String text, Map<String, String> textByReferenceName) {}
