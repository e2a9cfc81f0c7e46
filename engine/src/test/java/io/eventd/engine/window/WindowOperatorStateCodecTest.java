package io.eventd.engine.window;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.InputProgress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class WindowOperatorStateCodecTest {
    @Test
    void readsReleasedJsonAndWritesTopics() {
        String json = """
                {"epoch":1,"moment":{"clock":1000,"quiet":{"wallClock":3000,"latestTime":2000}},\
                "closedThrough":{"m:1":10000},"counts":{"counted":1,"filtered":2,"duplicates":3,"deadLetters":4,\
                "skipped":5,"partlyCounted":6,"lateInStream":7}}""";
        WindowOperatorState state = new WindowOperatorState(
                1,
                List.of(new InputProgress(List.of("in"), 1000, new CheckpointProgress.IdleAdvance(3000, 2000))),
                Map.of("m:1", 10_000L),
                new EventCounters(1, 2, 3, 4, 5, 6, 7, 0, Map.of()),
                Set.of());

        assertThat(WindowOperatorStateCodec.decode(json.getBytes(UTF_8), List.of("in")))
                .isEqualTo(state);
        byte[] encoded = WindowOperatorStateCodec.encode(state);
        assertThat(encoded)
                .asString(UTF_8)
                .isEqualTo(json.replace("\"moment\":{", "\"inputs\":[{\"topics\":[\"in\"],")
                        .replace("2000}}", "2000}}]"));
        assertThat(WindowOperatorStateCodec.decode(encoded, List.of("other"))).isEqualTo(state);
    }
}
