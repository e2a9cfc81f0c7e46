package io.eventd.core.config;

import java.io.Serializable;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The time between two checkpoints, which every limit on the age of a checkpoint follows. */
public record CheckpointInterval(long millis) implements Serializable {
    public static final CheckpointInterval DEFAULT = new CheckpointInterval(1000);

    private static final String INTERVAL_OPTION = "execution.checkpointing.interval";
    private static final String MIN_PAUSE_OPTION = "execution.checkpointing.min-pause";
    private static final int MAX_AGE_INTERVALS = 3;
    private static final Pattern NUMBER_AND_UNIT = Pattern.compile("(\\d{1,10})\\s*([a-z]*)");

    /** Reads Flink's options without Flink, which most services do not load. */
    public static CheckpointInterval of(Map<String, String> flinkOptions) {
        return new CheckpointInterval(Math.max(
                findMillis(flinkOptions, INTERVAL_OPTION).orElse(DEFAULT.millis),
                findMillis(flinkOptions, MIN_PAUSE_OPTION).orElse(0L)));
    }

    /** Returns the age at which the last checkpoint is overdue, which is at least {@code minAge}. */
    public long computeMaxAgeMillis(Duration minAge) {
        return Math.max(minAge.toMillis(), MAX_AGE_INTERVALS * millis);
    }

    /** Returns empty for an invalid value too, which Flink reports when the job starts. */
    private static Optional<Long> findMillis(Map<String, String> flinkOptions, String option) {
        return Optional.ofNullable(flinkOptions.get(option))
                .flatMap(text -> parseDuration(text.strip().toLowerCase(Locale.ROOT)))
                .map(Duration::toMillis);
    }

    private static Optional<Duration> parseDuration(String text) {
        Matcher matcher = NUMBER_AND_UNIT.matcher(text);
        if (matcher.matches()) {
            return parseUnit(matcher.group(2)).map(unit -> Duration.of(Long.parseLong(matcher.group(1)), unit));
        }
        try {
            return Optional.of(Duration.parse(text));
        } catch (DateTimeParseException invalid) {
            return Optional.empty();
        }
    }

    private static Optional<ChronoUnit> parseUnit(String label) {
        return Optional.ofNullable(
                switch (label) {
                    case "d", "day", "days" -> ChronoUnit.DAYS;
                    case "h", "hour", "hours" -> ChronoUnit.HOURS;
                    case "m", "min", "minute", "minutes" -> ChronoUnit.MINUTES;
                    case "s", "sec", "secs", "second", "seconds" -> ChronoUnit.SECONDS;
                    case "", "ms", "milli", "millis", "millisecond", "milliseconds" -> ChronoUnit.MILLIS;
                    default -> null;
                });
    }
}
