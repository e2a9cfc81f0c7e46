package io.eventd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.eventd.cli.Installation.Command;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class UpgradeCommandTest extends ProcessTest {
    private static final String OLD_PIPELINE = """
            name: shop
            source: {topics: [sales], time: {field: t}}
            metrics:
              sales: {values: {total: sum(amount)}}
            """;
    private static final String NEW_PIPELINE = OLD_PIPELINE + "  orders: {values: {orders: count(*)}}\n";

    @Test
    void upgradesRunningPipelineAndRollsBackStoppedPipeline() throws IOException {
        eventd.writeFile("old.yaml", OLD_PIPELINE);
        eventd.writeFile("new.yaml", NEW_PIPELINE);
        eventd.writeFile("a.jsonl", "{\"t\":\"2024-01-01\",\"amount\":5}\n");
        eventd.writeFile("b.jsonl", "{\"t\":\"2024-01-02\",\"amount\":7}\n");
        assertThat(eventd.start("upgrade", "new.yaml").awaitExitCode(1).readStderr())
                .contains("No pipeline has run in");
        Command up = eventd.start("up", "old.yaml").awaitStderr("Running");
        eventd.runSuccessfully("send", "old.yaml", "a.jsonl");
        awaitResults("\"total\":5}");
        String savepoint = eventd.runSuccessfully("savepoint", "old.yaml").strip();

        assertThat(eventd.runSuccessfully("upgrade", "new.yaml", "--plan")).startsWith("orders: added");
        assertThat(eventd.runSuccessfully("upgrade", "new.yaml")).startsWith("orders: added");
        eventd.runSuccessfully("send", "new.yaml", "b.jsonl");
        awaitResults("\"total\":12}", "\"orders\":2}");
        up.process().destroy();
        up.awaitExitCode(0);

        assertThat(eventd.start("upgrade", "old.yaml").awaitExitCode(1).readStderr())
                .contains("orders: removed", "--reset");
        assertThat(eventd.runSuccessfully("upgrade", "old.yaml", "--from-savepoint", savepoint))
                .startsWith("rollback: ");
        assertThat(eventd.runSuccessfully("savepoint", "old.yaml")).contains("savepoint-");
        eventd.start("up", "old.yaml").awaitStderr("Running");
        awaitResults("\"generation\":2,\"events\":2,\"payload\":{\"total\":12}");
        assertThat(eventd.runSuccessfully("get", "new.yaml")).doesNotContain("orders");
    }

    private void awaitResults(String... expectedParts) {
        await().atMost(Installation.TIMEOUT)
                .untilAsserted(() ->
                        assertThat(eventd.runSuccessfully("get", "new.yaml")).contains(expectedParts));
    }
}
