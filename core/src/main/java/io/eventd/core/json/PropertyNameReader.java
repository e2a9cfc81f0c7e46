package io.eventd.core.json;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.io.SerializedString;
import tools.jackson.core.sym.PropertyNameMatcher;

/**
 * Reads the property names of the objects at one node of a {@link FieldPathTrie}. It predicts that each name is
 * followed by the same name as last time, because Jackson compares an expected name faster than it parses one. Not
 * thread-safe.
 */
final class PropertyNameReader {
    private static final int MAX_CACHED_NAMES = 256;
    private static final int MAX_CACHED_NAME_LENGTH = 64;

    private final PropertyNameMatcher nameMatcher;
    private final Map<String, Property> cachedProperties = new HashMap<>();
    private final Property objectStart = new Property("", -1);

    /** Stands for every name that is not cached. It is never predicted. */
    private final Property uncached = new Property("", -1);

    static final class Property {
        private final SerializedString name;
        private @Nullable Property successor;

        /** The index of the node's child with this name, or a negative number if no path has it. */
        int childIndex;

        private Property(String name, int childIndex) {
            this.name = new SerializedString(name);
            this.childIndex = childIndex;
        }
    }

    PropertyNameReader(PropertyNameMatcher nameMatcher) {
        this.nameMatcher = nameMatcher;
    }

    /** The predecessor of an object's first property. */
    Property getObjectStart() {
        return objectStart;
    }

    /** Reads the name that follows {@code previous}. Returns null at the end of the object. */
    @Nullable
    Property readNext(JsonParser parser, Property previous) {
        Property predicted = previous.successor;
        if (predicted == null) {
            parser.nextToken();
        } else if (parser.nextName(predicted.name)) {
            return predicted;
        }
        return parser.currentToken() == JsonToken.PROPERTY_NAME ? findProperty(parser.currentName(), previous) : null;
    }

    private Property findProperty(String name, Property previous) {
        Property property = cachedProperties.get(name);
        if (property == null) {
            if (!canCache(name)) {
                uncached.childIndex = nameMatcher.matchName(name);
                return uncached;
            }
            property = new Property(name, nameMatcher.matchName(name));
            cachedProperties.put(name, property);
        }
        previous.successor = property;
        return property;
    }

    /** Jackson cannot encode an expected name that has an unpaired surrogate. */
    private boolean canCache(String name) {
        return cachedProperties.size() < MAX_CACHED_NAMES
                && name.length() <= MAX_CACHED_NAME_LENGTH
                && name.chars().noneMatch(character -> Character.isSurrogate((char) character));
    }
}
