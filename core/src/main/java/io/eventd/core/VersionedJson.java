package io.eventd.core;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads a stored JSON object whose {@code format} field holds its version. */
public final class VersionedJson {
    private VersionedJson() {}

    /** Throws if the object has another version. {@code description} names the object in that error. */
    public static <T> T read(JsonNode tree, int supportedVersion, String description, Class<T> type) {
        int version = tree.path("format").asInt(0);
        if (version != supportedVersion) {
            throw FatalException.unsupportedFormat(description, version, supportedVersion);
        }
        return JsonMapper.shared().treeToValue(tree, type);
    }
}
