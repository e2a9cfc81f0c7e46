package io.eventd.core.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.WindowSpec;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Period;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class WindowAssignerTest {
    /** Includes a transition at midnight, a transition of half an hour, and a day that was skipped in 2011. */
    private static final List<String> ZONES = List.of(
            "UTC", "Europe/Berlin", "America/Sao_Paulo", "America/Havana", "Australia/Lord_Howe", "Pacific/Apia");

    @Property(seed = "1")
    void assignsFixedWindowsThatContainTime(
            @ForAll @IntRange(min = 1, max = 30) int size,
            @ForAll @IntRange(min = 1, max = 30) int slide,
            @ForAll @IntRange(min = -30, max = 30) int offset,
            @ForAll @IntRange(min = -100, max = 100) int time) {
        List<List<Long>> expected = LongStream.rangeClosed(time - size + 1, time)
                .filter(start -> (start - offset) % slide == 0)
                .mapToObj(start -> List.of(start, start + size))
                .toList();
        assertThat(assignWindows(WindowAssigner.of(new WindowSpec.Fixed(size, slide, offset)), time))
                .isEqualTo(expected);
    }

    @Property(seed = "2", tries = 150)
    void assignsCalendarWindowsThatContainTime(@ForAll long seed) {
        Random random = new Random(seed);
        ZoneId zone = ZoneId.of(ZONES.get(random.nextInt(ZONES.size())));
        Period unit =
                List.of(Period.ofDays(1), Period.ofDays(7), Period.ofMonths(1)).get(random.nextInt(3));
        Period size = unit.multipliedBy(1 + random.nextInt(3));
        Period slide = unit.multipliedBy(1 + random.nextInt(3));
        Duration offset = Duration.ofMinutes(List.of(0, 0, 150, -360).get(random.nextInt(4)));
        boolean weeks = unit.equals(Period.ofWeeks(1));
        List<List<Long>> allWindows = new ArrayList<>();
        for (LocalDate day = LocalDate.of(1970, 1, weeks ? 5 : 1); day.getYear() < 2014; day = day.plus(slide)) {
            if (day.getYear() >= 2010) {
                allWindows.add(List.of(toEpochMillis(day, offset, zone), toEpochMillis(day.plus(size), offset, zone)));
            }
        }
        WindowAssigner assigner =
                WindowAssigner.of(new WindowSpec.Calendar(size, slide, weeks, offset.toMillis(), zone));
        for (LocalDate day = LocalDate.of(2011, 9, 20); day.isBefore(LocalDate.of(2012, 4, 9)); day = day.plusDays(1)) {
            long time = toEpochMillis(day, offset, zone)
                    + List.of(-1, 0, random.nextInt(86_400_000)).get(random.nextInt(3));
            assertThat(assignWindows(assigner, time))
                    .isEqualTo(allWindows.stream()
                            .filter(window -> window.get(0) <= time && time < window.get(1))
                            .toList());
        }
    }

    @Test
    void assigns25HourDayWhenDaylightSavingEnds() {
        var days = new WindowSpec.Calendar(Period.ofDays(1), Period.ofDays(1), false, 0, ZoneId.of("Europe/Berlin"));
        long start = Instant.parse("2024-10-26T22:00:00Z").toEpochMilli();
        assertThat(assignWindows(WindowAssigner.of(days), start + 86_400_000))
                .containsExactly(List.of(start, start + 90_000_000));
    }

    @Test
    void clampsExtremeTimesWithoutOverflow() {
        var months =
                new WindowSpec.Calendar(Period.ofMonths(2), Period.ofMonths(1), false, 0, ZoneId.of("Europe/Berlin"));
        for (WindowSpec spec : List.of(months, new WindowSpec.Fixed(10, 4, 1))) {
            WindowAssigner assigner = WindowAssigner.of(spec);
            assertThat(assigner.getWindowEnd(assigner.findFirstWindowIndex(Long.MAX_VALUE)))
                    .isGreaterThan(1L << 53);
            assertThat(assigner.getWindowStart(assigner.findLastWindowIndex(Long.MIN_VALUE)))
                    .isLessThanOrEqualTo(-(1L << 53));
        }
    }

    private static long toEpochMillis(LocalDate day, Duration offset, ZoneId zone) {
        return day.atStartOfDay().plus(offset).atZone(zone).toInstant().toEpochMilli();
    }

    private static List<List<Long>> assignWindows(WindowAssigner assigner, long time) {
        return LongStream.rangeClosed(assigner.findFirstWindowIndex(time), assigner.findLastWindowIndex(time))
                .mapToObj(window -> List.of(assigner.getWindowStart(window), assigner.getWindowEnd(window)))
                .toList();
    }
}
