package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.StreamConfig;
import java.util.List;
import org.jspecify.annotations.Nullable;

record StoredStreamConfig(
        @JsonProperty("name") String name,
        @JsonProperty("from") List<String> inputNames,
        @JsonProperty("unnest") @Nullable StoredNamedExpression unnest,
        @JsonProperty("lookups") List<Lookup> lookups,
        @JsonProperty("joins") List<Join> joins,
        @JsonProperty("sequence") @Nullable Sequence sequence,
        @JsonProperty("fields") List<StoredNamedExpression> fields,
        @JsonProperty("where") @Nullable String where) {
    static StoredStreamConfig from(StreamConfig stream) {
        return new StoredStreamConfig(
                stream.name(),
                stream.from(),
                stream.unnest() == null ? null : StoredNamedExpression.from(stream.unnest()),
                stream.lookups().stream().map(Lookup::from).toList(),
                stream.joins().stream().map(Join::from).toList(),
                stream.sequence() == null ? null : Sequence.from(stream.sequence()),
                StoredNamedExpression.fromAll(stream.fields()),
                stream.where());
    }

    StreamConfig toDomain() {
        return new StreamConfig(
                name,
                inputNames,
                unnest == null ? null : unnest.toDomain(),
                lookups.stream().map(Lookup::toDomain).toList(),
                joins.stream().map(Join::toDomain).toList(),
                sequence == null ? null : sequence.toDomain(),
                StoredNamedExpression.toDomain(fields),
                where);
    }

    record Lookup(
            @JsonProperty("alias") String alias,
            @JsonProperty("table") String table,
            @JsonProperty("key") List<String> key) {
        static Lookup from(StreamConfig.Lookup lookup) {
            return new Lookup(lookup.alias(), lookup.table(), lookup.key());
        }

        StreamConfig.Lookup toDomain() {
            return new StreamConfig.Lookup(alias, table, key);
        }
    }

    record Join(
            @JsonProperty("alias") String alias,
            @JsonProperty("from") List<String> inputNames,
            @JsonProperty("match") String match,
            @JsonProperty("withinMillis") long withinMillis,
            @JsonProperty("beforeMillis") long beforeMillis,
            @JsonProperty("all") boolean all) {
        static Join from(StreamConfig.Join join) {
            return new Join(
                    join.alias(), join.from(), join.match(), join.withinMillis(), join.beforeMillis(), join.all());
        }

        StreamConfig.Join toDomain() {
            return new StreamConfig.Join(alias, inputNames, match, withinMillis, beforeMillis, all);
        }
    }

    record Sequence(
            @JsonProperty("by") List<String> by,
            @JsonProperty("expireMillis") @Nullable Long expireMillis) {
        static Sequence from(StreamConfig.Sequence sequence) {
            return new Sequence(sequence.by(), sequence.expireMillis());
        }

        StreamConfig.Sequence toDomain() {
            return new StreamConfig.Sequence(by, expireMillis);
        }
    }
}
