package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.SourceConfig;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The default name, empty {@code fields} and a null {@code table} are omitted, as eventd 0.1 stored a source. */
record StoredSourceConfig(
        @JsonProperty("name") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        String name,

        @JsonProperty("topics") List<String> topics,
        @JsonProperty("format") StoredFormat format,
        @JsonProperty("start") StoredStart start,
        @JsonProperty("time") StoredTimeSettings time,
        @JsonProperty("dedupe") @Nullable Dedupe dedupe,

        @JsonProperty("fields") @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<StoredNamedExpression> fields,

        @JsonProperty("table") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Table table) {
    static StoredSourceConfig from(SourceConfig source) {
        return new StoredSourceConfig(
                source.name().equals(SourceConfig.DEFAULT_NAME) ? null : source.name(),
                source.topics(),
                StoredFormat.from(source.format()),
                StoredStart.from(source.start()),
                StoredTimeSettings.from(source.time()),
                source.dedupe() == null ? null : Dedupe.from(source.dedupe()),
                StoredNamedExpression.fromAll(source.fields()),
                source.table() == null ? null : Table.from(source.table()));
    }

    SourceConfig toDomain() {
        return new SourceConfig(
                Objects.requireNonNullElse(name, SourceConfig.DEFAULT_NAME),
                topics,
                format.toDomain(),
                start.toDomain(),
                time.toDomain(),
                dedupe == null ? null : dedupe.toDomain(),
                StoredNamedExpression.toDomain(fields),
                table == null ? null : table.toDomain());
    }

    record Table(
            @JsonProperty("key") List<String> key,
            @JsonProperty("debezium") boolean debezium) {
        static Table from(SourceConfig.Table table) {
            return new Table(table.key(), table.debezium());
        }

        SourceConfig.Table toDomain() {
            return new SourceConfig.Table(key, debezium);
        }
    }

    record Dedupe(
            @JsonProperty("fields") List<String> fields,
            @JsonProperty("withinMillis") long withinMillis) {
        static Dedupe from(SourceConfig.Dedupe dedupe) {
            return new Dedupe(dedupe.fields(), dedupe.withinMillis());
        }

        SourceConfig.Dedupe toDomain() {
            return new SourceConfig.Dedupe(fields, withinMillis);
        }
    }
}
