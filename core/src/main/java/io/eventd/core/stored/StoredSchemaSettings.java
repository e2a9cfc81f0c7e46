package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.eventd.core.config.RegistrySettings;
import io.eventd.core.config.SchemaSettings;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(value = StoredSchemaSettings.Registry.class, name = "Registry"),
    @JsonSubTypes.Type(value = StoredSchemaSettings.Files.class, name = "Files"),
    @JsonSubTypes.Type(value = StoredSchemaSettings.None.class, name = "None")
})
sealed interface StoredSchemaSettings {
    /** The connection settings may contain secrets, and are never stored. */
    record Registry() implements StoredSchemaSettings {}

    record Files(
            @JsonProperty("files") Map<String, String> textByName,
            @JsonProperty("main") String mainName,
            @JsonProperty("message") @Nullable String message)
            implements StoredSchemaSettings {}

    record None() implements StoredSchemaSettings {}

    static StoredSchemaSettings from(SchemaSettings schema) {
        return switch (schema) {
            case SchemaSettings.Registry registry -> new Registry();
            case SchemaSettings.Files files -> new Files(files.textByName(), files.mainName(), files.message());
            case SchemaSettings.None none -> new None();
        };
    }

    default SchemaSettings toDomain() {
        return switch (this) {
            case Registry registry -> new SchemaSettings.Registry(RegistrySettings.OMITTED);
            case Files files -> new SchemaSettings.Files(files.textByName(), files.mainName(), files.message());
            case None none -> new SchemaSettings.None();
        };
    }
}
