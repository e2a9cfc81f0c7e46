package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.Metric;
import io.eventd.core.config.SourceConfig;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Stored in the journal and in the status report in Redis, and returned by the HTTP API. {@code from} and {@code top.ascending} are omitted if they have the only value that eventd 0.1 supported. */
public record StoredMetric(
        @JsonProperty("name") String name,

        @JsonProperty("from") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        List<String> inputNames,

        @JsonProperty("where") @Nullable String where,
        @JsonProperty("by") List<String> by,
        @JsonProperty("window") StoredWindowSpec window,
        @JsonProperty("values") List<StoredNamedExpression> values,
        @JsonProperty("having") @Nullable String having,
        @JsonProperty("top") @Nullable Top top,
        @JsonProperty("live") boolean live,
        @JsonProperty("latenessMillis") long latenessMillis,
        @JsonProperty("ttl") @Nullable Duration ttl,
        @JsonProperty("keep") List<RetentionMode> retentionModes) {
    private static final List<String> DEFAULT_INPUT_NAMES = List.of(SourceConfig.DEFAULT_NAME);

    public static StoredMetric from(Metric metric) {
        return new StoredMetric(
                metric.name(),
                metric.from().equals(DEFAULT_INPUT_NAMES) ? null : metric.from(),
                metric.where(),
                metric.by(),
                StoredWindowSpec.from(metric.window()),
                StoredNamedExpression.fromAll(metric.values()),
                metric.having(),
                metric.top() == null ? null : Top.from(metric.top()),
                metric.live(),
                metric.latenessMillis(),
                metric.ttl(),
                metric.retentionModes().stream()
                        .map(RetentionMode::from)
                        .sorted()
                        .toList());
    }

    public Metric toDomain() {
        return new Metric(
                name,
                Objects.requireNonNullElse(inputNames, DEFAULT_INPUT_NAMES),
                where,
                by,
                window.toDomain(),
                StoredNamedExpression.toDomain(values),
                having,
                top == null ? null : top.toDomain(),
                live,
                latenessMillis,
                ttl,
                retentionModes.stream().map(RetentionMode::toDomain).collect(Collectors.toUnmodifiableSet()));
    }

    record Top(
            @JsonProperty("n") int n,
            @JsonProperty("by") String by,
            @JsonProperty("per") List<String> per,

            @JsonProperty("ascending") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Boolean ascending) {
        static Top from(Metric.Top top) {
            return new Top(top.n(), top.by(), top.per(), top.ascending() ? true : null);
        }

        Metric.Top toDomain() {
            return new Metric.Top(n, by, per, Boolean.TRUE.equals(ascending));
        }
    }

    enum RetentionMode {
        @JsonProperty("WINDOWS")
        WINDOWS,
        @JsonProperty("LATEST")
        LATEST;

        static RetentionMode from(Metric.RetentionMode mode) {
            return switch (mode) {
                case WINDOWS -> WINDOWS;
                case LATEST -> LATEST;
            };
        }

        Metric.RetentionMode toDomain() {
            return switch (this) {
                case WINDOWS -> Metric.RetentionMode.WINDOWS;
                case LATEST -> Metric.RetentionMode.LATEST;
            };
        }
    }
}
