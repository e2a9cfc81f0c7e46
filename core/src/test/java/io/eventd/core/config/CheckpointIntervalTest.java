package io.eventd.core.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckpointIntervalTest {
    @ParameterizedTest
    @CsvSource({
        "250,250",
        "300ms,300",
        "20 S,20000",
        "5min,300000",
        "2m,120000",
        "1 hour,3600000",
        "PT90S,90000",
        "soon,1000"
    })
    void parsesFlinkDuration(String text, long expectedMillis) {
        assertThat(CheckpointInterval.of(Map.of("execution.checkpointing.interval", text))
                        .millis())
                .isEqualTo(expectedMillis);
    }

    @Test
    void isAtLeastMinimumPause() {
        assertThat(CheckpointInterval.of(Map.of("execution.checkpointing.min-pause", "30s"))
                        .millis())
                .isEqualTo(30_000);
    }
}
