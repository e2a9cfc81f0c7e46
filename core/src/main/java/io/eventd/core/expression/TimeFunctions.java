package io.eventd.core.expression;

import io.eventd.core.config.TimeSettings;
import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.Expression.Literal;
import io.eventd.core.expression.Expression.Operation;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.time.EventTimeExtractor;
import io.eventd.core.time.PatternTimestampParser;
import io.eventd.core.time.TimestampSyntax;
import io.eventd.core.value.Value;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Conversions to times. An operand may have any format that is accepted for an event time. */
final class TimeFunctions {
    /** The aggregates whose result is a value of their first argument. */
    private static final Set<String> SELECTING_AGGREGATES = Set.of("min", "max", "first", "last", "min_by", "max_by");

    private TimeFunctions() {}

    /** Converts an operand to epoch milliseconds. Text without an offset is in {@code time.zone}. */
    static ExpressionEvaluator compileTimeOperand(FunctionCallContext call, int index) {
        CompiledExpression operand = call.getOperand(index);
        var extractor = new EventTimeExtractor(resolveTimeSettings(operand.expression(), call.time()));
        return compileConversion(operand, event -> extractor);
    }

    /** {@code epoch_ms(t, zone)}, whose result is a plain number. */
    static ExpressionEvaluator compileEpochMillis(FunctionCallContext call) {
        TimeSettings settings = resolveTimeSettings(call.getOperand(0).expression(), call.time());
        ExpressionEvaluator conversion = compileConversion(call, settings.unit(), settings.format(), 1);
        return event -> {
            Value time = conversion.evaluate(event);
            return time.isNull() ? time : call.out().setLong(time.unscaled());
        };
    }

    /** {@code to_timestamp(x, 'pattern', zone)}. */
    static ExpressionEvaluator compileToTimestamp(FunctionCallContext call) {
        if (call.operandCount() == 1) {
            return compileTimeOperand(call, 0);
        }
        String pattern = call.requireConstantText(1, "pattern").text();
        try {
            PatternTimestampParser.validatePattern(pattern);
        } catch (IllegalArgumentException e) {
            throw new ExpressionException("invalid pattern for " + call.functionName() + ": " + e.getMessage());
        }
        return compileConversion(call, null, pattern, 2);
    }

    /** {@code to_timestamp_ltz(n, precision)}, where the precision gives the unit of the epoch number. */
    static ExpressionEvaluator compileFromEpoch(FunctionCallContext call) {
        CompiledExpression precision = call.getOperandOrDefault(1, 3);
        precision.requireConstant("the precision of " + call.functionName());
        TimeUnit unit =
                switch (precision.evaluateText(FunctionCallContext.NO_EVENT).text()) {
                    case "0" -> TimeUnit.SECONDS;
                    case "3" -> TimeUnit.MILLISECONDS;
                    case "6" -> TimeUnit.MICROSECONDS;
                    case "9" -> TimeUnit.NANOSECONDS;
                    default ->
                        throw new ExpressionException("the precision of " + call.functionName() + " is 0, 3, 6 or 9");
                };
        return compileConversion(call, unit, null, call.operandCount());
    }

    /** {@code to_date(x, 'pattern', zone)}. */
    static ExpressionEvaluator compileToDate(FunctionCallContext call) {
        return compileTruncation(compileToTimestamp(call), DateUnit.DAY, ZoneOperand.of(call, 2));
    }

    /** {@code date_trunc(unit, t, zone)}. */
    static ExpressionEvaluator compileDateTrunc(FunctionCallContext call) {
        return compileTruncation(compileTimeOperand(call, 1), requireUnit(call), ZoneOperand.of(call, 2));
    }

    static DateUnit requireUnit(FunctionCallContext call) {
        return DateUnit.parse(call.requireConstantText(0, "unit").text());
    }

    /** Marks the number as a time, so that its unit is never inferred from its magnitude. */
    static Value setTime(long epochMillis, Value out) {
        if (!EventTimeExtractor.isInRange(epochMillis)) {
            throw createRangeError();
        }
        return out.setTimestamp(epochMillis, Value.TimestampKind.INSTANT);
    }

    static RejectedException createRangeError() {
        return new RejectedException(RejectionReason.BAD_VALUE, "a computed time is outside the years 1 to 9999");
    }

    /** The source's format applies to operands that are compared with each other if one reads the time field. */
    static TimestampSyntax resolveTimestampSyntax(List<Expression> operands, TimeSettings source) {
        boolean usesFormat = source.format() != null
                && source.field() != null
                && operands.stream()
                        .flatMap(Expression::referencedFields)
                        .anyMatch(Field.parse(source.field())::equals);
        return new TimestampSyntax(source.zone(), usesFormat ? source.format() : null);
    }

    /**
     * The source's unit and format apply only to its time field. {@code _time} and the results of time functions are
     * always in milliseconds.
     */
    static TimeSettings resolveTimeSettings(Expression time, TimeSettings source) {
        if (time instanceof Call call
                && SELECTING_AGGREGATES.contains(call.name())
                && !call.arguments().isEmpty()) {
            return resolveTimeSettings(call.arguments().getFirst(), source);
        }
        if (source.field() != null && time.equals(Field.parse(source.field())) && !time.equals(EventScope.TIME)) {
            return source;
        }
        boolean inMillis = returnsTime(time)
                || time.referencedFields()
                        .anyMatch(field -> field.equals(EventScope.TIME) || field.equals(EventScope.TIMESTAMP));
        return createSettings(inMillis ? TimeUnit.MILLISECONDS : null, null, source.zone());
    }

    private static boolean returnsTime(Expression expression) {
        return switch (expression) {
            case Literal literal -> false;
            case Field field -> false;
            case Operation operation -> operation.operator() == Operator.ADD_INTERVAL;
            case Call call -> ScalarFunctions.findResultType(call.name()).equals(Optional.of(ResultType.TIME));
        };
    }

    private static ExpressionEvaluator compileTruncation(
            ExpressionEvaluator epochMillis, DateUnit unit, ZoneOperand<ZoneId> zone) {
        return new ZonedTimeEvaluator(
                epochMillis,
                zone,
                unit == DateUnit.MILLISECOND,
                (time, out) -> setTime(unit.truncate(time).toInstant().toEpochMilli(), out));
    }

    /** Converts the first operand. Text without an offset is in the zone that the operand at {@code zoneIndex} names. */
    private static ExpressionEvaluator compileConversion(
            FunctionCallContext call, @Nullable TimeUnit unit, @Nullable String format, int zoneIndex) {
        return compileConversion(
                call.getOperand(0),
                ZoneOperand.of(call, zoneIndex, zone -> new EventTimeExtractor(createSettings(unit, format, zone))));
    }

    private static ExpressionEvaluator compileConversion(
            CompiledExpression operand, ZoneOperand<EventTimeExtractor> extractors) {
        Value out = new Value();
        return event -> {
            Value time = operand.evaluate(event);
            EventTimeExtractor extractor = extractors.evaluate(event);
            if (time.isNull() || extractor == null) {
                return out.setNull();
            }
            try {
                return setTime(extractor.extractEventTime(time), out);
            } catch (RejectedException e) {
                throw operand.createTypeError(time, "a time");
            }
        };
    }

    private static TimeSettings createSettings(@Nullable TimeUnit unit, @Nullable String format, ZoneId zone) {
        return new TimeSettings(null, unit, format, zone, 0, 0, 0);
    }
}
