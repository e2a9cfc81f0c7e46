package io.eventd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.eventd.embedded.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Sending these 21 events again would recover none: 20 would be late, and one a duplicate of its rejected copy. */
@Tag("slow")
class ReplayCommandTest extends ProcessTest {
    private static final String PIPELINE = """
            name: shop
            source:
              topics: [orders]
              time: {field: t, out-of-order: 1s, lateness: 1m}
              dedupe: {fields: [id], within: 10m}
            metrics:
              orders: {values: {n: count(*)}}
              sales: {window: 1m, emit: live, values: {total: sum(amount)}}
            """;

    @Test
    void countsEachCorrectedDeadLetterOnce() throws IOException {
        eventd.writeFile("p.yaml", PIPELINE);
        String oldOrders = IntStream.rangeClosed(1, 20)
                .mapToObj(id -> formatOrder(id, 0, "\"EUR 7\""))
                .collect(Collectors.joining());
        String minutes = IntStream.rangeClosed(0, 30)
                .mapToObj(minute -> formatOrder(100 + minute, minute, "1"))
                .collect(Collectors.joining());
        eventd.writeFile("orders.jsonl", oldOrders + minutes + formatOrder(21, 30, "\"EUR 50\""));
        String port = Integer.toString(Ports.allocateFreePort());
        eventd.start("up", "p.yaml", "--port", port).awaitStderr("Running");
        eventd.runSuccessfully("send", "p.yaml", "orders.jsonl");
        awaitResults("{\"n\":52}");

        String deadLetters = eventd.runSuccessfully("dead-letters", "p.yaml", "--json");
        assertThat(deadLetters).hasLineCount(21);
        assertThat(fetchResolvedFlags(port)).hasSize(21).containsOnly("false");
        eventd.writeFile("fixed.jsonl", deadLetters.replace("EUR 7", "7"));
        assertThat(eventd.start("replay", "p.yaml", "fixed.jsonl")
                        .awaitExitCode(1)
                        .readStderr())
                .containsPattern("^fixed.jsonl:\\d+: is still rejected as bad-value: .*EUR 50");

        eventd.writeFile("fixed.jsonl", deadLetters.replace("EUR ", ""));
        var replay = eventd.start("replay", "p.yaml", "fixed.jsonl").awaitExitCode(0);
        assertThat(replay.readStderr()).contains("Stored 21 corrections.");
        assertThat(replay.readStdout()).contains("Resolved 21 dead letters.");
        awaitResults("{\"total\":141}", "{\"total\":51}", "{\"n\":52}");
        assertThat(eventd.start("replay", "p.yaml", "fixed.jsonl")
                        .awaitExitCode(0)
                        .readStderr())
                .startsWith("Nothing changes");

        assertThat(eventd.runSuccessfully("dead-letters", "p.yaml", "--export", "left.jsonl"))
                .isEqualTo("resolved: 21 events\n");
        assertThat(eventd.workingDirectory().resolve("left.jsonl")).isEmptyFile();
        assertThat(eventd.runSuccessfully("dead-letters", "p.yaml", "--json"))
                .isEqualTo(deadLetters.replace("}\n", ",\"resolved\":true}\n"));
        assertThat(fetchResolvedFlags(port)).hasSize(21).containsOnly("true");
        eventd.runSuccessfully("audit", "p.yaml");
    }

    private static List<String> fetchResolvedFlags(String port) throws IOException {
        URI list = URI.create("http://" + Ports.LOOPBACK + ":" + port + "/api/dead-letters/list");
        try (InputStream response = list.toURL().openStream()) {
            return JsonMapper.shared().readTree(response).findValuesAsString("resolved");
        }
    }

    private static String formatOrder(int id, int minute, String amount) {
        return "{\"id\":%d,\"t\":\"2024-03-01T10:%02d:00Z\",\"amount\":%s}\n".formatted(id, minute, amount);
    }

    private void awaitResults(String... expectedPayloads) {
        await().atMost(Installation.TIMEOUT)
                .untilAsserted(() -> assertThat(eventd.runSuccessfully("get", "p.yaml", "--all"))
                        .contains(expectedPayloads));
    }
}
