package io.eventd.cli.generate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class OrderGeneratorTest {
    private static final long NOW = 1_700_000_000_000L;

    @Property(seed = "1", tries = 200)
    void generatesSameValidEventForSameSeed(@ForAll long seed, @ForAll @IntRange(max = 5000) int outOfOrderMillis) {
        byte[] json = new OrderGenerator(seed, 3, 12, outOfOrderMillis).generateEvent(NOW);

        assertThat(new OrderGenerator(seed, 3, 12, outOfOrderMillis).generateEvent(NOW))
                .isEqualTo(json);
        JsonNode event = JsonMapper.shared().readTree(json);
        assertThat(String.join(" ", event.propertyNames()))
                .isEqualTo("id type version source eventTime userId amount symbol status ip channel attributes");
        assertThat(event.get("eventTime").asLong()).isBetween(NOW - outOfOrderMillis, NOW);
        assertThat(event.get("userId").asString()).matches("user-[012]");
    }

    @Test
    void spacesEventTimesEvenlyOverTimeRange() {
        List<Long> times = new ArrayList<>();
        EventRateScheduler.forTimeRange(4, EventRateScheduler.UNLIMITED_RATE, 1000, 100)
                .emitEvents(times::add, () -> {});
        assertThat(times).containsExactly(1000L, 1025L, 1050L, 1075L);
    }
}
