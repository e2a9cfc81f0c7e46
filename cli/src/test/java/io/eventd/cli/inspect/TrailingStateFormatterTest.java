package io.eventd.cli.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.CheckpointInterval;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;

class TrailingStateFormatterTest {
    private static final long NOW = 600_000;

    private final TrailingStateFormatter formatter = new TrailingStateFormatter(CheckpointInterval.DEFAULT, NOW);

    @Test
    void warnsUnlessAsOfTimeIsRecent() {
        assertThat(formatter.formatState("card", NOW - 2000, ZoneOffset.UTC))
                .startsWith("card is as of 1970-01-01 00:09:58 UTC, 2 s ago.");
        assertThat(formatter.formatState("card", NOW - 15_000, ZoneOffset.UTC))
                .contains("Warning", "15 s ago", "down or catching up");
        assertThat(formatter.formatState("card", NOW + 60_000, ZoneOffset.UTC))
                .contains("Warning", "60 s in the future", "eventd backfill");
        assertThat(formatter.formatState("card", null, ZoneOffset.UTC)).contains("Warning", "no as-of time");
    }

    @Test
    void allowsThreeCheckpointIntervals() {
        assertThat(new TrailingStateFormatter(new CheckpointInterval(60_000), NOW)
                        .formatState("card", NOW - 170_000, ZoneOffset.UTC))
                .doesNotContain("Warning");
    }
}
