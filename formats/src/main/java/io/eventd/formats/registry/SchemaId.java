package io.eventd.formats.registry;

import java.util.UUID;

/** Identifies a schema in a registry. */
public sealed interface SchemaId {
    record Numeric(int value) implements SchemaId {
        @Override
        public String toString() {
            return "schema id " + value;
        }
    }

    record Guid(UUID value) implements SchemaId {
        @Override
        public String toString() {
            return "schema GUID " + value;
        }
    }
}
