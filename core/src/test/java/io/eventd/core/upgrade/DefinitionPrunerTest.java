package io.eventd.core.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.stored.JournalCodec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DefinitionPrunerTest {
    private static final String TEMPLATE =
            "{name: p, source: {topics: [in]}, metrics: {m: {where: v > %d, values: {n: count(*)}}}}";

    @Test
    void boundsEpochCount() {
        PlannerFixture fixture = new PlannerFixture(TEMPLATE.formatted(0));
        for (int threshold = 1; threshold <= DefinitionPruner.MAX_EPOCHS; threshold++) {
            fixture.upgrade(TEMPLATE.formatted(threshold));
        }

        assertThat(fixture.history.epochs()).hasSize(DefinitionPruner.MAX_EPOCHS);
        assertThat(fixture.history.isPruned()).isTrue();
    }

    @Test
    void boundsEncodedSizeOfEpochsWithLargeSchemas(@TempDir Path directory) throws IOException {
        Files.writeString(directory.resolve("a.avsc"), " ".repeat(900_000));
        Path file = Files.writeString(
                directory.resolve("p.yaml"),
                "{name: p, source: {topics: in, format: avro, schema: a.avsc}, metrics: {m: {values: {n: count(*)}}}}");
        DefinitionHistory initial = DefinitionHistory.createInitial(PipelineFile.read(file, Map.of()));
        var history = new DefinitionHistory(
                0,
                initial.generations(),
                Collections.nCopies(7, initial.currentEpoch()),
                initial.minCutoverTimes(),
                false);

        DefinitionHistory pruned = DefinitionPruner.removeOldestEpochs(history);

        assertThat(pruned.epochs()).hasSize(4);
        assertThat(JournalCodec.encode(pruned).length).isLessThanOrEqualTo(DefinitionPruner.MAX_ENCODED_BYTES);
    }
}
