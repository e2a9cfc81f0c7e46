package io.eventd.cli.inspect;

import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.core.config.CheckpointInterval;
import io.eventd.redis.client.Freshness;
import java.time.ZoneId;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Describes as of when Redis holds a trailing metric, and what a missing result therefore means. */
public record TrailingStateFormatter(CheckpointInterval interval, long nowMillis) {
    public String formatState(String metric, @Nullable Long asOfMillis, ZoneId zone) {
        return switch (Freshness.of(asOfMillis, nowMillis, interval)) {
            case LIVE ->
                formatAsOfTime(metric, asOfMillis, zone) + ". A group without a key has no result at that time.";
            case STALE ->
                "Warning: " + formatAsOfTime(metric, asOfMillis, zone)
                        + (Objects.requireNonNull(asOfMillis) > nowMillis
                                ? ". Events expire too early. Correct the clocks, and then run `eventd backfill`."
                                : ". The pipeline is down or catching up; `eventd status` shows which.");
            case INCOMPLETE ->
                "Warning: " + metric + " has no as-of time, so results may be missing or outdated. The pipeline is"
                        + " starting, or Redis is being rebuilt.";
        };
    }

    private String formatAsOfTime(String metric, @Nullable Long asOfMillis, ZoneId zone) {
        long millis = Objects.requireNonNull(asOfMillis);
        return metric + " is as of " + DisplayFormats.formatTime(millis, zone) + " " + DisplayFormats.formatZone(zone)
                + ", " + DisplayFormats.formatDuration(Math.abs(nowMillis - millis))
                + (millis > nowMillis ? " in the future" : " ago");
    }
}
