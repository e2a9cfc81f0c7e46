package io.eventd.aggregator.launch;

import static io.eventd.aggregator.launch.PipelineFixture.createEvent;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.core.FatalException;
import io.eventd.engine.InputMode;
import io.eventd.testing.LogSegment;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A broker restarts without 50 of the 100 records that two pipelines have counted. One of them is running. */
@Tag("slow")
class InputLogTruncationTest {
    @Test
    void stopsUntilReprocessing() {
        try (PipelineFixture stopped = new PipelineFixture(1, "out-of-order: 1s");
                PipelineFixture running = new PipelineFixture(1, "out-of-order: 1s")) {
            LogSegment stoppedSegment = countHundredEvents(stopped);
            stopped.stop();
            LogSegment runningSegment = countHundredEvents(running);
            PipelineFixture.BROKER.kill();
            stoppedSegment.truncate();
            runningSegment.truncate();
            PipelineFixture.BROKER.restart();

            assertStopsAtTruncation(running);
            reprocess(running);
            running.awaitCounts(Map.of(0L, 50L));
            running.stop();

            sendEvents(stopped, 80, 70);
            for (int attempt = 0; attempt < 2; attempt++) {
                stopped.start();
                assertStopsAtTruncation(stopped);
            }
            reprocess(stopped);
            stopped.awaitCounts(Map.of(0L, 50L, 1L, 80L));
        }
    }

    private static LogSegment countHundredEvents(PipelineFixture fixture) {
        sendEvents(fixture, 50, 10);
        LogSegment segment = LogSegment.capture(PipelineFixture.BROKER_DIRECTORY, fixture.topic);
        sendEvents(fixture, 50, 10);
        fixture.start();
        fixture.awaitCounts(Map.of(0L, 100L));
        return segment;
    }

    /** A new producer has no sequence numbers from before the truncation. */
    @SuppressWarnings("FutureReturnValueIgnored") // A record that is lost shows in the results.
    private static void sendEvents(PipelineFixture fixture, int eventCount, int offsetSeconds) {
        try (var producer = fixture.clients().createProducer()) {
            for (int index = 0; index < eventCount; index++) {
                producer.send(new ProducerRecord<>(
                        fixture.topic, createEvent(offsetSeconds).getBytes(UTF_8)));
            }
        }
    }

    private static void assertStopsAtTruncation(PipelineFixture fixture) {
        assertThat(fixture.awaitFailure())
                .isInstanceOf(FatalException.class)
                .hasMessageContainingAll("truncated", fixture.topic + "-0=100", "--reprocess");
        fixture.stop();
    }

    private static void reprocess(PipelineFixture fixture) {
        fixture.aggregator = LocalAggregator.open(fixture.pipeline, fixture.dataDirectory, InputMode.STREAM);
        fixture.aggregator.submit(fixture.pipeline, new RestoreOptions(false, true, null, null));
    }
}
