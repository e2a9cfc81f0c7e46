package io.eventd.core.expression;

import io.eventd.core.event.Event;
import io.eventd.core.value.Value;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Evaluates a function of a local date and time. Consecutive events of the same second and zone share one result. */
final class ZonedTimeEvaluator implements ExpressionEvaluator {
    private final ExpressionEvaluator epochMillis;
    private final ZoneOperand<ZoneId> zoneOperand;
    private final boolean readsMillis;
    private final BiConsumer<ZonedDateTime, Value> function;
    private final Value result = new Value();
    private final Value nullValue = new Value();
    private long cachedTime;
    private @Nullable ZoneId cachedZone;

    /** @param readsMillis whether the result of {@code function} depends on the fraction of a second */
    ZonedTimeEvaluator(
            ExpressionEvaluator epochMillis,
            ZoneOperand<ZoneId> zoneOperand,
            boolean readsMillis,
            BiConsumer<ZonedDateTime, Value> function) {
        this.epochMillis = epochMillis;
        this.zoneOperand = zoneOperand;
        this.readsMillis = readsMillis;
        this.function = function;
    }

    @Override
    public Value evaluate(Event event) {
        Value time = epochMillis.evaluate(event);
        ZoneId zone = zoneOperand.evaluate(event);
        if (time.isNull() || zone == null) {
            return nullValue;
        }
        long millis = readsMillis ? time.unscaled() : Math.floorDiv(time.unscaled(), 1000) * 1000;
        if (millis != cachedTime || !zone.equals(cachedZone)) {
            function.accept(Instant.ofEpochMilli(millis).atZone(zone), result);
            cachedTime = millis;
            cachedZone = zone;
        }
        return result;
    }
}
