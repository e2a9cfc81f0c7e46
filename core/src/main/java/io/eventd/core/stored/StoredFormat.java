package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.eventd.core.config.SourceConfig;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(value = StoredFormat.Json.class, name = "Json"),
    @JsonSubTypes.Type(value = StoredFormat.Csv.class, name = "Csv"),
    @JsonSubTypes.Type(value = StoredFormat.Avro.class, name = "Avro"),
    @JsonSubTypes.Type(value = StoredFormat.Protobuf.class, name = "Protobuf")
})
sealed interface StoredFormat {
    /** An empty {@code nulls} is omitted, as eventd 0.1 stored it. */
    record Json(
            @JsonProperty("nulls") @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
            List<String> nulls) implements StoredFormat {}

    record Csv(
            @JsonProperty("columns") List<String> columns,
            @JsonProperty("separator") @Nullable Character separator,
            @JsonProperty("decimal") @Nullable Character decimal,
            @JsonProperty("nulls") List<String> nulls)
            implements StoredFormat {}

    record Avro(@JsonProperty("schema") StoredSchemaSettings schema) implements StoredFormat {}

    record Protobuf(@JsonProperty("schema") StoredSchemaSettings schema) implements StoredFormat {}

    static StoredFormat from(SourceConfig.Format format) {
        return switch (format) {
            case SourceConfig.Format.Json json -> new Json(json.nulls());
            case SourceConfig.Format.Avro avro -> new Avro(StoredSchemaSettings.from(avro.schema()));
            case SourceConfig.Format.Protobuf protobuf -> new Protobuf(StoredSchemaSettings.from(protobuf.schema()));
            case SourceConfig.Format.Csv csv -> new Csv(csv.columns(), csv.separator(), csv.decimal(), csv.nulls());
        };
    }

    default SourceConfig.Format toDomain() {
        return switch (this) {
            case Json json -> new SourceConfig.Format.Json(Objects.requireNonNullElse(json.nulls(), List.of()));
            case Avro avro -> new SourceConfig.Format.Avro(avro.schema().toDomain());
            case Protobuf protobuf ->
                new SourceConfig.Format.Protobuf(protobuf.schema().toDomain());
            case Csv csv -> new SourceConfig.Format.Csv(csv.columns(), csv.separator(), csv.decimal(), csv.nulls());
        };
    }
}
