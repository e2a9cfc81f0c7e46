package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.journal.DefinitionHistory;
import org.junit.jupiter.api.Test;

class StageGraphTest {
    private static final String METRIC = "m: {values: {n: count(*)}}";

    @Test
    void hasDedupeStageOnlyIfThePlanHasDedupe() {
        assertThat(createGraph("").keyedStages()).map(StageGraph.Vertex::uid).containsExactly("windows");
        assertThat(createGraph(", dedupe: {fields: [id], within: 10s}").keyedStages())
                .map(StageGraph.Vertex::uid)
                .containsExactly("dedupe", "windows");
    }

    private static StageGraph createGraph(String sourceSettings) {
        return StageGraph.of(DefinitionHistory.createInitial(StageTestHarness.parsePipeline(sourceSettings, METRIC)));
    }
}
