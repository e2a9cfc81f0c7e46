package io.eventd.core.window;

import io.eventd.core.config.WindowSpec;
import java.time.Duration;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Assigns windows of local days or months. A unit is one day or one month, indexed from {@code origin}. */
final class CalendarWindowAssigner implements WindowAssigner {
    private static final LocalDate FIRST_MONDAY = LocalDate.of(1970, 1, 5);

    private record Boundary(long unitIndex, long time) {}

    private final WindowSpec.Calendar spec;
    private final ChronoUnit chronoUnit;
    private final LocalDate origin;
    private final long size;
    private final long slide;

    /** Avoids a time zone lookup for most events. Entries are immutable, so races between threads are benign. */
    private final @Nullable Boundary[] boundaryCache = new Boundary[256];

    CalendarWindowAssigner(WindowSpec.Calendar spec) {
        this.spec = spec;
        boolean months = spec.size().toTotalMonths() > 0;
        chronoUnit = months ? ChronoUnit.MONTHS : ChronoUnit.DAYS;
        origin = spec.fromMonday() ? FIRST_MONDAY : LocalDate.EPOCH;
        size = months ? spec.size().toTotalMonths() : spec.size().get(chronoUnit);
        slide = months ? spec.slide().toTotalMonths() : spec.slide().get(chronoUnit);
    }

    @Override
    public long getWindowStart(long windowIndex) {
        return getUnitStart(windowIndex * slide);
    }

    @Override
    public long getWindowEnd(long windowIndex) {
        return getUnitStart(windowIndex * slide + size);
    }

    @Override
    public long findFirstWindowIndex(long time) {
        return Math.floorDiv(findUnitIndex(FixedWindowAssigner.clampTime(time)) - size, slide) + 1;
    }

    @Override
    public long findLastWindowIndex(long time) {
        return Math.floorDiv(findUnitIndex(FixedWindowAssigner.clampTime(time)), slide);
    }

    /** Estimates the index from the average unit length, and corrects it by at most a few units. */
    private long findUnitIndex(long time) {
        long unitIndex = Math.floorDiv(
                        time - spec.offsetMillis(), chronoUnit.getDuration().toMillis())
                - origin.toEpochDay();
        while (getUnitStart(unitIndex) > time) {
            unitIndex--;
        }
        while (getUnitStart(unitIndex + 1) <= time) {
            unitIndex++;
        }
        return unitIndex;
    }

    private long getUnitStart(long unitIndex) {
        int cacheIndex = (int) unitIndex & (boundaryCache.length - 1);
        Boundary boundary = boundaryCache[cacheIndex];
        if (boundary == null || boundary.unitIndex() != unitIndex) {
            var local = origin.plus(unitIndex, chronoUnit).atStartOfDay().plus(Duration.ofMillis(spec.offsetMillis()));
            boundary = new Boundary(
                    unitIndex, local.atZone(spec.zone()).toInstant().toEpochMilli());
            boundaryCache[cacheIndex] = boundary;
        }
        return boundary.time();
    }
}
