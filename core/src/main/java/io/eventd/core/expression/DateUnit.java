package io.eventd.core.expression;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The units of intervals and of date arithmetic. A day and the longer units follow the calendar of a zone. */
@SuppressWarnings("ImmutableEnumChecker") // Interval and List.of are immutable.
enum DateUnit {
    MILLISECOND(new Interval(0, 0, 1), "millisecond", "ms", "msec"),
    SECOND(new Interval(0, 0, 1000), "second", "s", "sec"),
    MINUTE(new Interval(0, 0, 60_000), "minute", "m", "min"),
    HOUR(new Interval(0, 0, 3_600_000), "hour", "h", "hr"),
    DAY(new Interval(0, 1, 0), "day", "d"),
    WEEK(new Interval(0, 7, 0), "week", "w"),
    MONTH(new Interval(1, 0, 0), "month", "mo", "mon"),
    QUARTER(new Interval(3, 0, 0), "quarter"),
    YEAR(new Interval(12, 0, 0), "year", "y", "yr");

    private final Interval length;

    /** The first is part of canonical texts. */
    private final List<String> names;

    DateUnit(Interval length, String... names) {
        this.length = length;
        this.names = List.of(names);
    }

    /** Looks up a lower-case name, which may be abbreviated or plural. */
    static Optional<DateUnit> find(String name) {
        String singular = name.length() > 2 && name.endsWith("s") ? name.substring(0, name.length() - 1) : name;
        return Stream.of(values()).filter(unit -> unit.names.contains(singular)).findFirst();
    }

    static DateUnit parse(String name) {
        return find(name)
                .orElseThrow(() -> new ExpressionException("unknown unit " + name + "; use one of "
                        + String.join(
                                ", ", Stream.of(values()).map(DateUnit::label).toList())));
    }

    String label() {
        return names.getFirst();
    }

    Interval length() {
        return length;
    }

    /** Returns the start of the unit that contains {@code time}. Weeks start on Monday, as windows do. */
    ZonedDateTime truncate(ZonedDateTime time) {
        LocalDate date = time.toLocalDate();
        return switch (this) {
            case MILLISECOND -> time;
            case SECOND -> time.truncatedTo(ChronoUnit.SECONDS);
            case MINUTE -> time.truncatedTo(ChronoUnit.MINUTES);
            case HOUR -> time.truncatedTo(ChronoUnit.HOURS);
            case DAY -> date.atStartOfDay(time.getZone());
            case WEEK -> date.with(DayOfWeek.MONDAY).atStartOfDay(time.getZone());
            case MONTH -> date.withDayOfMonth(1).atStartOfDay(time.getZone());
            case QUARTER -> date.with(IsoFields.DAY_OF_QUARTER, 1).atStartOfDay(time.getZone());
            case YEAR -> date.withDayOfYear(1).atStartOfDay(time.getZone());
        };
    }
}
