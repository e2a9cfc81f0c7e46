package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.eventd.core.config.SourceConfig;
import java.time.Instant;

@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(value = StoredStart.Earliest.class, name = "Earliest"),
    @JsonSubTypes.Type(value = StoredStart.Latest.class, name = "Latest"),
    @JsonSubTypes.Type(value = StoredStart.At.class, name = "At")
})
sealed interface StoredStart {
    record Earliest() implements StoredStart {}

    record Latest() implements StoredStart {}

    record At(@JsonProperty("instant") Instant instant) implements StoredStart {}

    static StoredStart from(SourceConfig.Start start) {
        return switch (start) {
            case SourceConfig.Start.Earliest() -> new Earliest();
            case SourceConfig.Start.Latest() -> new Latest();
            case SourceConfig.Start.At(Instant instant) -> new At(instant);
        };
    }

    default SourceConfig.Start toDomain() {
        return switch (this) {
            case Earliest() -> new SourceConfig.Start.Earliest();
            case Latest() -> new SourceConfig.Start.Latest();
            case At(Instant instant) -> new SourceConfig.Start.At(instant);
        };
    }
}
