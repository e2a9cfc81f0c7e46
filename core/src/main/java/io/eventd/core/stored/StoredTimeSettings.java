package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.TimeSettings;
import java.time.ZoneId;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Stored in the journal, and in the status report in Redis. */
public record StoredTimeSettings(
        @JsonProperty("field") @Nullable String field,
        @JsonProperty("unit") @Nullable TimeUnit unit,
        @JsonProperty("format") @Nullable String format,
        @JsonProperty("zone") ZoneId zone,
        @JsonProperty("outOfOrderMillis") long outOfOrderMillis,
        @JsonProperty("latenessMillis") long latenessMillis,
        @JsonProperty("idleMillis") long idleMillis) {
    public static StoredTimeSettings from(TimeSettings time) {
        return new StoredTimeSettings(
                time.field(),
                time.unit(),
                time.format(),
                time.zone(),
                time.outOfOrderMillis(),
                time.latenessMillis(),
                time.idleMillis());
    }

    public TimeSettings toDomain() {
        return new TimeSettings(field, unit, format, zone, outOfOrderMillis, latenessMillis, idleMillis);
    }
}
