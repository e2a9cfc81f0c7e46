package io.eventd.audit;

import static io.eventd.audit.OutputCopies.summarizeDiscrepancies;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.journal.CommitMarker;
import io.eventd.core.pipelinefile.PipelineFile;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A subtask that misses the barrier of a checkpoint gives its id to the results of the next one. */
class AbortedCheckpointTest {
    private static final String PIPELINE = """
            name: shop
            source: {topics: [orders], time: {field: t}}
            metrics: {m: {window: 1m, values: {n: count(*)}}}
            """;

    @Test
    void judgesResultByNextCheckpointOnlyIfItsOwnLacksMarker() {
        InMemoryAudit audit = new InMemoryAudit(PipelineFile.parse(PIPELINE, "shop.yaml", Map.of()), List.of(), 2);
        for (int second : new int[] {10, 100, 101}) {
            audit.sendEvent("orders", 0, second, "'id':1");
            audit.sendEvent("orders", 1, second, "'id':2");
            audit.completeCheckpoint();
        }
        assertThat(audit.harness.output.resultHeaders.getFirst().put(CommitMarker.CHECKPOINT_HEADER, "1"))
                .isEqualTo("2");
        assertThat(summarizeDiscrepancies(audit.runAudit()))
                .singleElement()
                .asString()
                .startsWith("RESULTS CLOSED_EARLY");

        audit.harness.output.committedMarkers.removeIf(
                marker -> marker.checkpointId() == 1 && marker.firstKeyGroup() > 0);
        assertThat(audit.runAudit().discrepancies()).isEmpty();
    }
}
