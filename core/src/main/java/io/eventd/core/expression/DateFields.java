package io.eventd.core.expression;

import io.eventd.core.NameSuggester;
import io.eventd.core.value.Value;
import java.time.ZonedDateTime;
import java.time.temporal.IsoFields;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToIntFunction;

/** {@code extract}, and the functions that are named after its fields. Those that differ by dialect follow PostgreSQL. */
final class DateFields {
    private static final Map<String, ToIntFunction<ZonedDateTime>> READERS = new TreeMap<>();

    static {
        READERS.put("millennium", time -> Math.ceilDiv(time.getYear(), 1000));
        READERS.put("century", time -> Math.ceilDiv(time.getYear(), 100));
        READERS.put("decade", time -> time.getYear() / 10);
        READERS.put("year", ZonedDateTime::getYear);
        READERS.put("isoyear", time -> time.get(IsoFields.WEEK_BASED_YEAR));
        READERS.put("quarter", time -> time.get(IsoFields.QUARTER_OF_YEAR));
        READERS.put("month", ZonedDateTime::getMonthValue);
        READERS.put("week", time -> time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
        READERS.put("day", ZonedDateTime::getDayOfMonth);
        READERS.put("dayofyear", ZonedDateTime::getDayOfYear);
        READERS.put("dayofweek", time -> time.getDayOfWeek().getValue() % 7 + 1);
        READERS.put("dow", time -> time.getDayOfWeek().getValue() % 7);
        READERS.put("isodow", time -> time.getDayOfWeek().getValue());
        READERS.put("hour", ZonedDateTime::getHour);
        READERS.put("minute", ZonedDateTime::getMinute);
        READERS.put("second", ZonedDateTime::getSecond);
        READERS.put("millisecond", time -> time.getNano() / 1_000_000);
    }

    private DateFields() {}

    static String resolveSynonym(String name) {
        return name.equals("doy")
                ? "dayofyear"
                : DateUnit.find(name).map(DateUnit::label).orElse(name);
    }

    /** Compiles a function such as {@code hour(t, zone)}, whose name is the field. */
    static ExpressionEvaluator compileNamedField(FunctionCallContext call) {
        return compileField(call.functionName(), call, 0);
    }

    static ExpressionEvaluator compileExtract(FunctionCallContext call) {
        String name = call.requireConstantText(0, "field").text();
        if (!name.equals("epoch")) {
            return compileField(name, call, 1);
        }
        ExpressionEvaluator millis = TimeFunctions.compileTimeOperand(call, 1);
        return event -> {
            Value time = millis.evaluate(event);
            return time.isNull() ? time : call.out().setCompact(time.unscaled(), 3);
        };
    }

    private static ExpressionEvaluator compileField(String name, FunctionCallContext call, int timeIndex) {
        ToIntFunction<ZonedDateTime> reader = READERS.get(name);
        if (reader == null) {
            throw new ExpressionException(
                    "extract has no field " + name + "; " + NameSuggester.formatSuggestion(name, READERS.keySet()));
        }
        return new ZonedTimeEvaluator(
                TimeFunctions.compileTimeOperand(call, timeIndex),
                ZoneOperand.of(call, timeIndex + 1),
                name.equals("millisecond"),
                (time, out) -> out.setLong(reader.applyAsInt(time)));
    }
}
