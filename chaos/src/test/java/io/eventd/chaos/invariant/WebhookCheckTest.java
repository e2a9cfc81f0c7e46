package io.eventd.chaos.invariant;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.BackfillScope;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.ResultHeaders;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The webhook has received no record that a test verifies, and generation 2 is a backfill that began at {@link #HISTORY_END}. */
class WebhookCheckTest {
    private static final long HISTORY_END = 120_000;
    private static final Pipeline PIPELINE = PipelineFile.parse("""
            name: shop
            source: {topics: [orders]}
            metrics: {m: {window: 1m, values: {n: count(*)}}}
            targets: {pager: {type: webhook, url: "http://127.0.0.1:1"}}
            """, "shop.yaml", Map.of());

    private final BackfillHistoryEnds historyEnds = new BackfillHistoryEnds();
    private final WebhookCheck check =
            new WebhookCheck(PIPELINE.targets().getFirst(), _ -> Optional.empty(), _ -> true, historyEnds);

    @BeforeEach
    void addBackfill() {
        MetricVersion version = MetricVersion.startingAfter(
                        CheckpointProgress.MIN_TIME,
                        PIPELINE.metrics().getFirst(),
                        PIPELINE.getInput(PIPELINE.metrics().getFirst()),
                        2)
                .withBackfill(
                        new Backfill(10, List.of(), 0, false, List.of()),
                        BackfillScope.ALL.withHistoryEnd(HISTORY_END));
        DefinitionEpoch epoch = DefinitionEpoch.createWithoutState(1, List.of(), PIPELINE, List.of(version), List.of());
        historyEnds.addDefinitions(new DefinitionHistory(0, Map.of("m", 2), List.of(epoch), Map.of(), false));
    }

    @Test
    void acceptsMissingHistoryOfBackfill() {
        assertThatNoException().isThrownBy(() -> check.verifyRecord(createClosedResult(2, HISTORY_END, false)));
    }

    @ParameterizedTest
    @CsvSource({"2, 180000, false", "2, 120000, true", "3, 120000, false", "1, 120000, false"})
    void reportsAnyOtherMissingResult(int generation, long windowEnd, boolean correction) {
        assertThatThrownBy(() -> check.verifyRecord(createClosedResult(generation, windowEnd, correction)))
                .hasMessageStartingWith("It never received");
    }

    @Test
    void acceptsMissingTotalOnlyIfNewGenerationRepeatsIt() {
        check.verifyRecord(createTotal(2, "{}"));
        assertThatNoException().isThrownBy(() -> check.verifyRecord(createTotal(3, "{}")));
        assertThatThrownBy(() -> check.verifyRecord(createTotal(3, "{}"))).hasMessageStartingWith("It never received");
        assertThatThrownBy(() -> check.verifyRecord(createTotal(4, "{\"n\":1}")))
                .hasMessageStartingWith("It never received");
    }

    private static ConsumerRecord<byte[], byte[]> createTotal(int generation, String payload) {
        MetricRecord result = new MetricRecord("m", "global", "", null, null, false, generation, 1, payload);
        return new ConsumerRecord<>("shop-totals", 0, 0, "m".getBytes(UTF_8), result.toJson());
    }

    private static ConsumerRecord<byte[], byte[]> createClosedResult(int generation, long end, boolean correction) {
        MetricRecord result = new MetricRecord("m", "global", "", end - 60_000, end, true, generation, 1, "{}");
        ConsumerRecord<byte[], byte[]> record =
                new ConsumerRecord<>("shop-metrics", 0, 0, "m".getBytes(UTF_8), result.toJson());
        ResultHeaders.encode(null, correction, 0).forEach(record.headers()::add);
        return record;
    }
}
