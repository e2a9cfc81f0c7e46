package io.eventd.cli.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.kafka.status.BackfillStatus;
import io.eventd.kafka.status.KafkaStatus;
import io.eventd.kafka.status.PipelineStatus;
import io.eventd.kafka.status.PipelineStatus.PartitionStatus;
import io.eventd.kafka.status.ResultTopicOffsets;
import io.eventd.kafka.status.SourceStatus;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StatusFormatterTest {
    private static final long NOW = 600_000;
    private static final Pipeline TWO_SOURCES = parsePipeline("""
            sources:
              orders: {topics: [t]}
              refunds: {topics: [r], time: {out-of-order: 2m}}
            metrics:
              gross: {from: orders, values: {n: count(*)}}
              net: {from: [orders, refunds], values: {n: count(*)}}
            """);

    @Test
    void reportsSlowestActivePartitionAsWatermarkBlocker() {
        assertThat(formatStatus(
                        NOW,
                        new PartitionStatus("t", 0, 0, 60_000L, true),
                        new PartitionStatus("t", 1, 1200, 120_000L, false),
                        new PartitionStatus("t", 2, 0, 180_000L, false)))
                .contains("t/1 has the lowest stream time", "watermark at 1970-01-01 00:01:50", "lag is 1,200 records");
    }

    @Test
    void showsProgressOfBackfill() {
        assertThat(formatStatus(NOW)).contains("Backfill    m, n: read 1,500 of 6,000 records (25%)");
    }

    @Test
    void namesFirstCompleteWindow() {
        assertThat(formatStatus(NOW)).containsPattern("first complete window of m starts at 1970-01-01.00:02");
    }

    @Test
    void reportsEmptyPartitionAsWatermarkBlocker() {
        assertThat(formatStatus(
                        NOW, new PartitionStatus("t", 0, 0, NOW, false), new PartitionStatus("t", 1, 0, null, false)))
                .contains("t/1 blocks the watermark", "after 60 s with no event");
    }

    @Test
    void blamesNoPartitionForSilentInput() {
        assertThat(formatStatus(
                        NOW,
                        new PartitionStatus("t", 0, 0, 60_000L, false),
                        new PartitionStatus("t", 1, 0, 61_000L, false)))
                .contains("no partition has a recent event")
                .doesNotContain("lowest stream time");
    }

    @Test
    void reportsNoBlockingPartitionWhenAggregatorIsStopped() {
        assertThat(formatStatus(0, new PartitionStatus("t", 0, 5, 60_000L, false)))
                .contains("STOPPED", "10 min ago")
                .doesNotContain("lowest stream time");
    }

    @Test
    void namesMetricWhoseOutputIsBehind() {
        assertThat(formatStatus(NOW)).containsPattern("output of heavy is behind.* end by 1970-01-01.00:03");
    }

    @Test
    void namesSourceThatEachMetricWaitsFor() {
        assertThat(formatTwoSources(
                        new PartitionStatus("t", 0, 0, 180_000L, false),
                        new PartitionStatus("r", 0, 7, 240_000L, false)))
                .contains(
                        "orders: lag 0 records, stream time 1970-01-01 00:03",
                        "refunds: lag 7 records, stream time 1970-01-01 00:04",
                        "For gross: All input is read, and no partition has a recent event",
                        "For net: r/0 of the source refunds has the lowest stream time, and holds the watermark at 1970-01-01 00:02");
    }

    @Test
    void reportsMissingTopicOnlyForMetricsOfItsSource() {
        assertThat(formatTwoSources(new PartitionStatus("t", 0, 0, 180_000L, true)))
                .contains("For gross: All input is read", "For net: The source refunds is not read until");
    }

    @Test
    void namesWhatEachStreamWaitsForAndCountsLookupMisses() {
        Pipeline pipeline = parsePipeline("""
                sources:
                  orders: {topics: [t]}
                  payments: {topics: [r]}
                  products: {topics: [s], key: [sku]}
                streams:
                  settled: {from: orders, join: {payment: {from: payments, match: id = payment.id, within: 2m}}}
                  priced: {from: orders, lookup: {product: {table: products, key: [sku]}}}
                metrics:
                  paid: {from: settled, values: {n: count(payment.id)}}
                  revenue: {from: priced, values: {n: sum(product.price)}}
                """);
        String lookupName = PipelinePlan.of(pipeline).keyedOperators().getLast().stateName();

        assertThat(formatPipeline(
                        pipeline,
                        Map.of(lookupName, 3L),
                        new PartitionStatus("t", 0, 0, 180_000L, false),
                        new PartitionStatus("r", 0, 2, 250_000L, false),
                        new PartitionStatus("s", 0, 9, 1L, false)))
                .containsPattern("settled, join payment: emitted through 1970-01-01.00:02.*, waits for r/0")
                .contains(
                        "priced, lookup product: waits for the snapshot of products, 3 lookups found nothing",
                        "For paid: r/0 of the source payments",
                        "For revenue: No window closes until the snapshot of the table products is read.");
    }

    @Test
    void reportsTrailingMetricWithoutAsOfTime() {
        Pipeline pipeline = parsePipeline("""
                source: {topics: [t]}
                metrics:
                  card: {window: {last: 1h}, values: {n: count(*)}}
                  total: {values: {n: count(*)}}
                """);

        assertThat(formatPipeline(pipeline, Map.of(), new PartitionStatus("t", 0, 0, 180_000L, false)))
                .containsOnlyOnce("Trailing ")
                .contains("card: not published yet");
    }

    private static Pipeline parsePipeline(String yaml) {
        return PipelineFile.parse("name: p\n" + yaml, "p.yaml", Map.of());
    }

    private static String formatTwoSources(PartitionStatus... partitions) {
        return formatPipeline(TWO_SOURCES, Map.of(), partitions);
    }

    private static String formatPipeline(
            Pipeline pipeline, Map<String, Long> lookupMisses, PartitionStatus... partitions) {
        List<InputProgress> inputs = Stream.of(partitions)
                .map(partition -> new InputProgress(
                        List.of(partition.topic()), Objects.requireNonNull(partition.streamTime()), null))
                .toList();
        KafkaStatus kafka = new KafkaStatus(
                NOW,
                DefinitionHistory.createInitial(pipeline).currentEpoch(),
                new CheckpointProgress(
                        1,
                        NOW,
                        inputs,
                        0,
                        Map.of(),
                        List.of(),
                        new EventCounters(1, 0, 0, 0, 0, 0, 0, 0, lookupMisses),
                        Map.of(),
                        List.of()),
                CheckpointInterval.DEFAULT,
                0,
                List.of(partitions),
                List.of(),
                new ResultTopicOffsets(Map.of(), Map.of()),
                List.of());
        PipelineStatus status =
                PipelineStatus.of("p", kafka, new PipelineStatus.RedisStatus(0L, null, null), List.of());
        return String.join("\n", StatusFormatter.formatStatus(status, PipelinePlan.of(pipeline)));
    }

    private static String formatStatus(long committedAt, PartitionStatus... partitions) {
        EventCounters counters = new EventCounters(1, 0, 0, 0, 0, 0, 0, 0, Map.of());
        var redis = new PipelineStatus.RedisStatus(0L, null, null);
        PipelineStatus status = new PipelineStatus(
                "p",
                NOW,
                committedAt,
                1000L,
                null,
                counters,
                List.of(new SourceStatus("source", List.of("t"), 0, 0L, 10_000, 60_000)),
                List.of(partitions),
                List.of(),
                List.of(),
                List.of(new BackfillStatus(List.of("m", "n"), BackfillProgress.Phase.READING, 1500, 6000)),
                Map.of("m", 120_000L),
                Map.of("heavy", 180_000L),
                redis,
                List.of(),
                List.of());
        return String.join("\n", StatusFormatter.formatStatus(status, PipelinePlan.of(TWO_SOURCES)));
    }
}
