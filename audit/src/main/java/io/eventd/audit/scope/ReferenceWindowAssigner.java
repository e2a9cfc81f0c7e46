package io.eventd.audit.scope;

import io.eventd.core.config.WindowSpec;
import java.time.Duration;
import java.time.LocalDate;
import java.time.Period;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Assigns tumbling or sliding windows, indexed in order of their starts. It searches linearly from an estimate,
 * independently of the engine's arithmetic.
 */
public abstract class ReferenceWindowAssigner {
    /** Returns null for sessions and running totals. */
    public static @Nullable ReferenceWindowAssigner of(WindowSpec spec) {
        return switch (spec) {
            case WindowSpec.Fixed fixed -> new FixedAssigner(fixed);
            case WindowSpec.Calendar calendar -> new CalendarAssigner(calendar);
            case WindowSpec.Session _, WindowSpec.Total _, WindowSpec.Trailing _ -> null;
        };
    }

    public abstract long getWindowStart(long windowIndex);

    public abstract long getWindowEnd(long windowIndex);

    /** Returns the index of a window that starts near {@code time}. */
    abstract long estimateWindowIndex(long time);

    public abstract long estimateWindowsPerEvent();

    /** Returns the index of the last window that starts at or before {@code time}. */
    public final long findLastWindowIndex(long time) {
        long windowIndex = estimateWindowIndex(time);
        while (getWindowStart(windowIndex) > time) {
            windowIndex--;
        }
        while (getWindowStart(windowIndex + 1) <= time) {
            windowIndex++;
        }
        return windowIndex;
    }

    /** Returns the index of the first window that ends after {@code time}. */
    public final long findFirstWindowIndex(long time) {
        long windowIndex = estimateWindowIndex(time) - estimateWindowsPerEvent() + 1;
        while (getWindowEnd(windowIndex) <= time) {
            windowIndex++;
        }
        while (getWindowEnd(windowIndex - 1) > time) {
            windowIndex--;
        }
        return windowIndex;
    }

    private static final class FixedAssigner extends ReferenceWindowAssigner {
        private final WindowSpec.Fixed spec;

        FixedAssigner(WindowSpec.Fixed spec) {
            this.spec = spec;
        }

        @Override
        public long getWindowStart(long windowIndex) {
            return spec.offsetMillis() + windowIndex * spec.slideMillis();
        }

        @Override
        public long getWindowEnd(long windowIndex) {
            return getWindowStart(windowIndex) + spec.sizeMillis();
        }

        @Override
        long estimateWindowIndex(long time) {
            return Math.floorDiv(time - spec.offsetMillis(), spec.slideMillis());
        }

        @Override
        public long estimateWindowsPerEvent() {
            return Math.max(1, spec.sizeMillis() / spec.slideMillis());
        }
    }

    @SuppressWarnings("JavaPeriodGetDays") // The months are added separately.
    private static final class CalendarAssigner extends ReferenceWindowAssigner {
        private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
        private static final long MONTH_MILLIS = ChronoUnit.MONTHS.getDuration().toMillis();

        private final WindowSpec.Calendar spec;
        private final LocalDate origin;
        private final long slideMillis;

        CalendarAssigner(WindowSpec.Calendar spec) {
            this.spec = spec;
            this.origin = LocalDate.of(1970, 1, spec.fromMonday() ? 5 : 1);
            this.slideMillis = toMeanMillis(spec.slide());
        }

        private static long toMeanMillis(Period period) {
            return period.toTotalMonths() * MONTH_MILLIS + period.getDays() * DAY_MILLIS;
        }

        private LocalDate getFirstDay(long windowIndex) {
            return origin.plusMonths(windowIndex * spec.slide().toTotalMonths())
                    .plusDays(windowIndex * spec.slide().getDays());
        }

        private long toBoundaryMillis(LocalDate day) {
            return day.atStartOfDay()
                    .plus(spec.offsetMillis(), ChronoUnit.MILLIS)
                    .atZone(spec.zone())
                    .toInstant()
                    .toEpochMilli();
        }

        @Override
        public long getWindowStart(long windowIndex) {
            return toBoundaryMillis(getFirstDay(windowIndex));
        }

        @Override
        public long getWindowEnd(long windowIndex) {
            return toBoundaryMillis(getFirstDay(windowIndex).plus(spec.size()));
        }

        @Override
        long estimateWindowIndex(long time) {
            return Math.floorDiv(time - spec.offsetMillis() - origin.toEpochDay() * DAY_MILLIS, slideMillis);
        }

        @Override
        public long estimateWindowsPerEvent() {
            return Math.max(1, toMeanMillis(spec.size()) / slideMillis);
        }
    }
}
