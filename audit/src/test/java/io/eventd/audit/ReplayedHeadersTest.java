package io.eventd.audit;

import static io.eventd.audit.OutputCopies.summarizeDiscrepancies;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A result that the outbox replays after an upgrade has the headers of the new definition. */
class ReplayedHeadersTest {
    private final InMemoryAudit audit = new InMemoryAudit(parsePipeline(""), List.of(), 2);

    @Test
    void acceptsTotalsThatAreCommittedBeforeTheDefinitionsOfTheirHeaders() {
        for (int user = 0; user < 10; user++) {
            audit.sendEvent("orders", 0, 10, "'user':" + user);
        }
        // Subtask 0 writes the progress entries and the definitions.
        audit.harness.completeCheckpoint(_ -> false, subtask -> subtask == 0);
        audit.upgradePipeline(parsePipeline("window: 1m,"), 2);
        audit.harness.completeCheckpoint(_ -> false, subtask -> subtask == 1);
        assertThat(audit.harness.output.resultHeaders).anyMatch(headers -> headers.containsKey("window-generation"));
        assertThat(audit.runAudit().discrepancies()).isEmpty();

        audit.harness.restartFromLastSnapshot(2);
        audit.harness.drainOutput();
        assertThat(audit.runAudit().discrepancies()).isEmpty();

        // The later marker has the count of the past replays, which must not disable the check.
        audit.harness.completeCheckpoint(_ -> false, subtask -> subtask == 1);
        assertThat(audit.harness.output.committedMarkers.getLast().outboxReplayCount())
                .isPositive();
        int index = audit.findLastResult(result -> result.windowStart() != null);
        audit.harness.output.resultHeaders.get(index).put("window-generation", "1");
        assertThat(summarizeDiscrepancies(audit.runAudit()))
                .singleElement()
                .asString()
                .startsWith("RESULTS WRONG_HEADER");
    }

    private static Pipeline parsePipeline(String window) {
        return PipelineFile.parse("""
                name: shop
                source: {topics: [orders], time: {field: t}}
                metrics: {m: {by: [user], %s values: {n: count(*)}}}
                """.formatted(window), "shop.yaml", Map.of());
    }
}
