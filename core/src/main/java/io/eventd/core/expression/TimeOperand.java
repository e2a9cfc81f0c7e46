package io.eventd.core.expression;

import io.eventd.core.config.TimeSettings;
import io.eventd.core.result.RejectedException;
import io.eventd.core.time.EventTimeExtractor;
import io.eventd.core.time.TimestampSyntax;
import io.eventd.core.time.TimestampTextParser;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Converts the values of one operand of a comparison to instants. */
final class TimeOperand {
    static final long NOT_A_TIME = Long.MIN_VALUE;

    private final TimestampTextParser textParser;
    private final EventTimeExtractor epochConverter;
    private final Value number = new Value();

    private TimeOperand(CompiledExpression operand, TimestampSyntax syntax, TimeSettings source) {
        textParser = new TimestampTextParser(syntax);
        epochConverter = new EventTimeExtractor(TimeFunctions.resolveTimeSettings(operand.expression(), source));
    }

    /** Returns null for a constant that is not a time, so that a comparison with it parses no timestamp. */
    static @Nullable TimeOperand of(CompiledExpression operand, TimestampSyntax syntax, TimeSettings source) {
        TimeOperand time = new TimeOperand(operand, syntax, source);
        if (!operand.isConstant()) {
            return time;
        }
        Value constant = operand.evaluate(FunctionCallContext.NO_EVENT);
        return time.parseText(constant) == null && time.convertEpoch(constant) == null ? null : time;
    }

    /** Returns null unless {@code value} is timestamp text. */
    @Nullable
    Instant parseText(Value value) {
        return textParser.parse(value);
    }

    /** Returns null unless {@code value} is a number that {@code epoch_ms} accepts. */
    @Nullable
    Instant convertEpoch(Value value) {
        long millis = convertToMillis(value);
        return millis == NOT_A_TIME ? null : Instant.ofEpochMilli(millis);
    }

    /** Returns {@link #NOT_A_TIME} unless {@code value} is a number that {@code epoch_ms} accepts. */
    long convertToMillis(Value value) {
        try {
            return Numbers.coerce(value, number) ? epochConverter.extractEventTime(number) : NOT_A_TIME;
        } catch (RejectedException notATime) {
            return NOT_A_TIME;
        }
    }
}
