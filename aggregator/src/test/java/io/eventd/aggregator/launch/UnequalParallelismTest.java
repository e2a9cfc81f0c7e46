package io.eventd.aggregator.launch;

import static io.eventd.aggregator.launch.PipelineFixture.createEvent;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.engine.InputMode;
import io.eventd.kafka.JournalReader;
import java.util.Collections;
import java.util.Map;
import org.apache.flink.runtime.jobgraph.JobVertexID;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The cluster overrides the parallelism of single job vertices, as an autoscaler does. */
@Tag("slow")
class UnequalParallelismTest {
    @Test
    void windowsWaitForEveryReader() {
        try (PipelineFixture fixture = new PipelineFixture(2, "out-of-order: 1s")) {
            sendEvents(fixture, 0, 10);
            sendEvents(fixture, 0, 100);
            sendEvents(fixture, 1, 20);
            String overrides = getVertexId("windows") + ":1," + getVertexId("outbox") + ":3";
            fixture.aggregator = LocalAggregator.open(
                    fixture.pipeline.withFlink(Map.of("pipeline.jobvertex-parallelism-overrides", overrides)),
                    fixture.dataDirectory,
                    InputMode.STREAM);
            fixture.aggregator.submit(fixture.pipeline, RestoreOptions.NONE);

            var progress = fixture.awaitRecordsRead(60);
            assertThat(progress.partitions()).hasSize(2);
            assertThat(progress.streamTime()).isEqualTo(PipelineFixture.BASE_TIME + 20_000);
            sendEvents(fixture, 1, 100);
            fixture.awaitCounts(Map.of(0L, 40L, 1L, 40L));
            assertThat(JournalReader.read(fixture.clients(), fixture.pipeline)
                            .getCommitMarker(0)
                            .lastKeyGroup())
                    .as("the last key group of the first of three outbox subtasks")
                    .isEqualTo(39);
        }
    }

    /** Twenty events are too many to be taken for outliers. */
    private static void sendEvents(PipelineFixture fixture, int partition, int offsetSeconds) {
        fixture.send(
                partition, Collections.nCopies(20, createEvent(offsetSeconds)).toArray(String[]::new));
    }

    private static JobVertexID getVertexId(String uid) {
        return new JobVertexID(StreamGraphHasherV2.generateUserSpecifiedHash(uid));
    }
}
