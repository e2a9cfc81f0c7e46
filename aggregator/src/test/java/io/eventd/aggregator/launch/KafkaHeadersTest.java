package io.eventd.aggregator.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.kafka.TopicReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The headers of output records, as a consumer reads them from a real broker. */
class KafkaHeadersTest {
    @Test
    void resultsHaveRetentionAndCorrectionHeadersAndDeadLettersDoNot() {
        try (PipelineFixture fixture = new PipelineFixture(1, "out-of-order: 1s, lateness: 1m")) {
            fixture.send(0, PipelineFixture.createEvent(10), "malformed");
            fixture.start();
            fixture.awaitCounts(Map.of(0L, 1L));
            fixture.send(0, PipelineFixture.createEvent(20));
            fixture.awaitCounts(Map.of(0L, 2L));

            assertThat(readHeaders(fixture, fixture.pipeline.metricsTopic()))
                    .satisfiesExactly(
                            onTime -> assertThat(onTime).matches("checkpoint=\\d+ ttl=300000 keep=windows"),
                            late -> assertThat(late)
                                    .matches("checkpoint=\\d+ ttl=300000 keep=windows correction=true"));
            assertThat(readHeaders(fixture, fixture.pipeline.deadLettersTopic()))
                    .singleElement()
                    .asString()
                    .matches("checkpoint=\\d+");
        }
    }

    private static List<String> readHeaders(PipelineFixture fixture, String topic) {
        List<String> headersByRecord = new ArrayList<>();
        try (TopicReader reader = TopicReader.open(fixture.clients())) {
            reader.read(
                    reader.listPartitions(topic),
                    TopicReader.EndOffsetMode.LAST_STABLE_OFFSET,
                    record -> headersByRecord.add(Arrays.stream(record.headers().toArray())
                            .map(header -> header.key() + "=" + new String(header.value(), UTF_8))
                            .collect(Collectors.joining(" "))));
        }
        return headersByRecord;
    }
}
