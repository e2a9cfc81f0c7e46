package io.eventd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.eventd.cli.Installation.Command;
import io.eventd.testing.Waits;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class BackfillCommandTest extends ProcessTest {
    private static final String PIPELINE = """
            name: shop
            source: {topics: [sales], time: {field: t, out-of-order: 1s}}
            metrics:
              untouched: {values: {n: count(*)}}
              daily: {window: 1d, emit: live, values: {total: sum(amount)}}
              minutes: {window: 1m, ttl: 1h, values: {n: count(*)}}
            """;
    private static final String CORRECTED_PIPELINE =
            PIPELINE.replace("daily: {", "daily: {where: kind = 'REAL', ") + "  added: {values: {n: count(*)}}\n";

    /** The last is late for its minute. */
    private static final String EVENTS = """
            {"t":"2024-01-01T10:00:10Z","amount":5,"kind":"REAL"}
            {"t":"2024-01-01T10:05:00Z","amount":1000,"kind":"TEST"}
            {"t":"2024-01-01T10:00:20Z","amount":7,"kind":"REAL"}
            """;

    @Test
    void backfillsChangedMetricsAndRecoversLateEvent() throws IOException {
        eventd.writeFile("shop.yaml", PIPELINE);
        eventd.writeFile("events.jsonl", EVENTS);
        Command up = eventd.start("up", "shop.yaml").awaitStderr("Running");
        eventd.runSuccessfully("send", "shop.yaml", "events.jsonl");
        awaitResult("daily", "\"payload\":{\"total\":1012}");
        awaitResult("minutes", "\"payload\":{\"n\":1}");

        eventd.writeFile("shop.yaml", CORRECTED_PIPELINE);
        assertThat(eventd.start("backfill", "shop.yaml").awaitExitCode(1).readStderr())
                .contains("eventd upgrade");
        assertThat(eventd.runSuccessfully("upgrade", "shop.yaml"))
                .contains("daily: changed", "added: added", "reads up to 3 records")
                .doesNotContain("untouched");
        awaitResult("daily", "\"generation\":2,\"events\":2,\"payload\":{\"total\":12}");
        awaitResult("added", "\"payload\":{\"n\":3}");

        assertThat(eventd.start("backfill", "shop.yaml", "minuts")
                        .awaitExitCode(2)
                        .readStderr())
                .contains("did you mean minutes?");
        assertThat(eventd.runSuccessfully("backfill", "shop.yaml", "minutes", "--plan"))
                .startsWith("minutes: recomputed; generation 2");
        assertThat(eventd.start("backfill", "shop.yaml", "minutes")
                        .awaitExitCode(0)
                        .readStderr())
                .contains("The backfill is complete.");
        awaitResult("minutes", "\"generation\":2,\"events\":2,\"payload\":{\"n\":2}");
        awaitResult("untouched", "\"generation\":1,\"events\":3");
        eventd.runSuccessfully("audit", "shop.yaml");
        up.process().destroy();
        up.awaitExitCode(0);

        eventd.runSuccessfully("backfill", "shop.yaml", "added");
        eventd.start("up", "shop.yaml").awaitStderr("Running");
        assertThat(eventd.runSuccessfully("status", "shop.yaml", "--json")).contains("\"backfills\":[]");
        awaitResult("added", "\"generation\":2,\"events\":3");
    }

    private void awaitResult(String metric, String expectedText) {
        await().atMost(Waits.DEFAULT_TIMEOUT)
                .untilAsserted(() -> assertThat(eventd.runSuccessfully("get", "shop.yaml", metric, "--all"))
                        .contains(expectedText));
    }
}
