package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.eventd.core.config.WindowSpec;
import java.time.Period;
import java.time.ZoneId;

@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(value = StoredWindowSpec.Fixed.class, name = "Fixed"),
    @JsonSubTypes.Type(value = StoredWindowSpec.Calendar.class, name = "Calendar"),
    @JsonSubTypes.Type(value = StoredWindowSpec.Session.class, name = "Session"),
    @JsonSubTypes.Type(value = StoredWindowSpec.Total.class, name = "Total"),
    @JsonSubTypes.Type(value = StoredWindowSpec.Trailing.class, name = "Trailing")
})
sealed interface StoredWindowSpec {
    record Fixed(
            @JsonProperty("sizeMillis") long sizeMillis,
            @JsonProperty("slideMillis") long slideMillis,
            @JsonProperty("offsetMillis") long offsetMillis)
            implements StoredWindowSpec {}

    record Calendar(
            @JsonProperty("size") Period size,
            @JsonProperty("slide") Period slide,
            @JsonProperty("fromMonday") boolean fromMonday,
            @JsonProperty("offsetMillis") long offsetMillis,
            @JsonProperty("zone") ZoneId zone)
            implements StoredWindowSpec {}

    record Session(@JsonProperty("gapMillis") long gapMillis) implements StoredWindowSpec {}

    record Total() implements StoredWindowSpec {}

    record Trailing(
            @JsonProperty("horizonMillis") long horizonMillis,
            @JsonProperty("stepMillis") long stepMillis) implements StoredWindowSpec {}

    static StoredWindowSpec from(WindowSpec spec) {
        return switch (spec) {
            case WindowSpec.Fixed fixed -> new Fixed(fixed.sizeMillis(), fixed.slideMillis(), fixed.offsetMillis());
            case WindowSpec.Calendar calendar ->
                new Calendar(
                        calendar.size(),
                        calendar.slide(),
                        calendar.fromMonday(),
                        calendar.offsetMillis(),
                        calendar.zone());
            case WindowSpec.Session session -> new Session(session.gapMillis());
            case WindowSpec.Total() -> new Total();
            case WindowSpec.Trailing trailing -> new Trailing(trailing.horizonMillis(), trailing.stepMillis());
        };
    }

    default WindowSpec toDomain() {
        return switch (this) {
            case Fixed fixed -> new WindowSpec.Fixed(fixed.sizeMillis(), fixed.slideMillis(), fixed.offsetMillis());
            case Calendar calendar ->
                new WindowSpec.Calendar(
                        calendar.size(),
                        calendar.slide(),
                        calendar.fromMonday(),
                        calendar.offsetMillis(),
                        calendar.zone());
            case Session session -> new WindowSpec.Session(session.gapMillis());
            case Total() -> new WindowSpec.Total();
            case Trailing trailing -> new WindowSpec.Trailing(trailing.horizonMillis(), trailing.stepMillis());
        };
    }
}
