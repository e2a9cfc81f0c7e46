package io.eventd.engine.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.RetractionRule;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.result.MetricRecord;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import io.eventd.engine.output.OutputCollector;
import io.eventd.engine.output.OutputRecord;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.shuffle.ShuffleMessage;
import io.eventd.engine.stage.OutputLimits;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.InMemoryKeyValueStore;
import io.eventd.engine.state.StageState;
import io.eventd.formats.InputFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RetractionScannerTest {
    private static final int GROUP_COUNT = 60_000;

    @Test
    void keepsScannedResultsInKeyedStateUntilItRetractsThem() {
        InMemoryKeyValueStore catalog = new InMemoryKeyValueStore();
        InMemoryKeyValueStore contents = new InMemoryKeyValueStore();
        RetractionScanner scanner = new RetractionScanner(
                createContext(catalog, contents), List.of(new RetractionRule("m", 2, RetractionRule.Scope.OPEN, 0, 0)));
        long initialBytes = contents.countValueBytes();

        for (int group = 0; group < GROUP_COUNT; group++) {
            scanner.visit(new MetricRecord("m", "k", "g" + group, 0L, 10L, false, 1, 1, "{}"), 1, 0);
        }
        scanner.visit(new MetricRecord("m", "k", "g0", 0L, 10L, true, 1, 1, "{}"), 2, 0);
        assertThat(catalog.countValueBytes() + contents.countValueBytes()).isGreaterThan(10L * GROUP_COUNT);

        List<MetricRecord> retractions = new ArrayList<>();
        scanner.emitRetractions(new OutputCollector(message -> OutputRecord.decodeAll(
                        ((ShuffleMessage.OutputRecords) ShuffleMessage.decode(message)).entries())
                .forEach(record -> retractions.add(MetricRecord.parse(record.value())))));
        assertThat(retractions)
                .hasSize(GROUP_COUNT - 1)
                .contains(new MetricRecord("m", "k", "g1", 0L, 10L, false, 2, 0, null))
                .noneMatch(retraction -> retraction.dimensionValue().equals("g0"));
        assertThat(catalog.countValueBytes() + contents.countValueBytes()).isEqualTo(initialBytes);
    }

    private static StageContext createContext(InMemoryKeyValueStore catalog, InMemoryKeyValueStore contents) {
        Pipeline pipeline = PipelineFile.parse(
                "{name: p, source: {topics: [in]}, metrics: {other: {values: {n: count(*)}}}}", "p.yaml", Map.of());
        KeyGroupAssignment keyGroups = new KeyGroupAssignment(0, 1);
        return new StageContext(
                new JobSpec(pipeline, DefinitionHistory.createInitial(pipeline), InputMode.STREAM),
                keyGroups,
                new StageState(catalog, contents, keyGroups.firstKeyGroup(), keyGroups.lastKeyGroup()),
                0,
                new OutputLimits(1, 1),
                1 << 20,
                InputFormats::createDecoder,
                endOffset -> RepairIndex.EMPTY,
                action -> CompletableFuture.completedFuture(null));
    }
}
