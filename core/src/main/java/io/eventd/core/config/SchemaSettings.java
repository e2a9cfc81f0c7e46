package io.eventd.core.config;

import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where a binary format gets the schema of a record. */
public sealed interface SchemaSettings extends Serializable {
    /** Each record has the id of its schema in a registry. */
    record Registry(RegistrySettings settings) implements SchemaSettings {}

    /**
     * One schema for all records, read with the pipeline file.
     *
     * @param textByName the text of the main file and of the files that it imports, by import name
     * @param message the Protobuf message type
     */
    record Files(
            Map<String, String> textByName,
            String mainName,
            @Nullable String message) implements SchemaSettings {
        public String mainText() {
            return Objects.requireNonNull(textByName.get(mainName));
        }
    }

    /** The input is Avro container files, which hold their own schema. */
    record None() implements SchemaSettings {}
}
