package io.eventd.core.expression;

import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/**
 * Sums and differences of times. Months and days keep the local time of day, so a day may have 23 or 25 hours. Shorter
 * units are elapsed time.
 */
final class DateArithmetic {
    private DateArithmetic() {}

    /** An interval that is not added to a time is a number of milliseconds. */
    static ExpressionEvaluator compileInterval(FunctionCallContext call) {
        Interval interval = Interval.readOperands(call);
        if (interval.months() != 0) {
            throw new ExpressionException("an interval of months or years has no fixed length;"
                    + " add it to a time, or use timestampdiff(month, earlier, later)");
        }
        Value millis = new Value().setLong(interval.days());
        Numbers.multiply(millis, new Value().setLong(Interval.MILLIS_PER_DAY), millis);
        Numbers.add(millis, new Value().setLong(interval.millis()), millis);
        CompiledExpression operand = call.getOperand(0);
        return event -> {
            Value factor = operand.evaluateNumber(event);
            return factor.isNull()
                    ? factor
                    : ArithmeticFunctions.checkDigitLimit(Numbers.multiply(factor, millis, call.out()));
        };
    }

    /** {@link Operator#ADD_INTERVAL}, which has no zone operand. */
    static ExpressionEvaluator compileAddInterval(FunctionCallContext call) {
        return compileAddition(call, 0, Interval.readOperands(call), ZoneOperand.of(call, call.operandCount()));
    }

    /** {@code timestampadd(unit, n, t, zone)}. */
    static ExpressionEvaluator compileTimestampAdd(FunctionCallContext call) {
        return compileAddition(call, 2, TimeFunctions.requireUnit(call).length(), ZoneOperand.of(call, 3));
    }

    /** {@code timestampdiff(unit, start, end, zone)}: the number of whole units. */
    static ExpressionEvaluator compileTimestampDiff(FunctionCallContext call) {
        Interval unit = TimeFunctions.requireUnit(call).length();
        ExpressionEvaluator startMillis = TimeFunctions.compileTimeOperand(call, 1);
        ExpressionEvaluator endMillis = TimeFunctions.compileTimeOperand(call, 2);
        ZoneOperand<ZoneId> zoneOperand = ZoneOperand.of(call, 3);
        return event -> {
            Value start = startMillis.evaluate(event);
            Value end = endMillis.evaluate(event);
            ZoneId zone = zoneOperand.evaluate(event);
            return start.isNull() || end.isNull() || zone == null
                    ? call.out().setNull()
                    : call.out().setLong(countUnits(unit, start.unscaled(), end.unscaled(), zone));
        };
    }

    private static long countUnits(Interval unit, long startMillis, long endMillis, ZoneId zone) {
        if (unit.millis() != 0) {
            return (endMillis - startMillis) / unit.millis();
        }
        return (unit.months() != 0 ? ChronoUnit.MONTHS : ChronoUnit.DAYS)
                        .between(
                                Instant.ofEpochMilli(startMillis).atZone(zone),
                                Instant.ofEpochMilli(endMillis).atZone(zone))
                / (unit.months() + unit.days());
    }

    /** The factor of the interval is the operand at index 1. */
    private static ExpressionEvaluator compileAddition(
            FunctionCallContext call, int timeIndex, Interval interval, ZoneOperand<ZoneId> zoneOperand) {
        ExpressionEvaluator epochMillis = TimeFunctions.compileTimeOperand(call, timeIndex);
        CompiledExpression factorOperand = call.getOperand(1);
        IntervalAdder adder = new IntervalAdder(interval);
        return event -> {
            Value time = epochMillis.evaluate(event);
            Value factor = factorOperand.evaluateNumber(event);
            ZoneId zone = zoneOperand.evaluate(event);
            if (time.isNull() || factor.isNull() || zone == null) {
                return call.out().setNull();
            }
            try {
                return TimeFunctions.setTime(adder.add(time.unscaled(), factor, zone), call.out());
            } catch (ArithmeticException | DateTimeException e) {
                throw TimeFunctions.createRangeError();
            }
        };
    }

    /** Adds multiples of one interval. A fraction of a day is a fraction of 24 hours. */
    private static final class IntervalAdder {
        private final Interval interval;
        private final Value millisPerDay = new Value().setLong(Interval.MILLIS_PER_DAY);
        private final Value product = new Value();
        private final Value wholePart = new Value();

        IntervalAdder(Interval interval) {
            this.interval = interval;
        }

        /** Throws an ArithmeticException or a DateTimeException on overflow. */
        long add(long epochMillis, Value factor, ZoneId zone) {
            long months = multiply(factor, interval.months());
            if (Numbers.compare(product, wholePart) != 0) {
                throw new RejectedException(RejectionReason.BAD_VALUE, "a fraction of a month cannot be added");
            }
            long days = multiply(factor, interval.days());
            Numbers.multiply(Numbers.subtract(product, wholePart, product), millisPerDay, product);
            long dayFractionMillis = truncateProduct();
            long millis = Math.addExact(dayFractionMillis, multiply(factor, interval.millis()));
            long shifted = months == 0 && days == 0
                    ? epochMillis
                    : Instant.ofEpochMilli(epochMillis)
                            .atZone(zone)
                            .plusMonths(months)
                            .plusDays(days)
                            .toInstant()
                            .toEpochMilli();
            return Math.addExact(shifted, millis);
        }

        private long multiply(Value factor, long length) {
            Numbers.multiply(factor, product.setLong(length), product);
            return truncateProduct();
        }

        private long truncateProduct() {
            Numbers.round(product, 0, RoundingMode.DOWN, wholePart);
            return wholePart.isCompact()
                    ? wholePart.unscaled()
                    : wholePart.number().longValueExact();
        }
    }
}
