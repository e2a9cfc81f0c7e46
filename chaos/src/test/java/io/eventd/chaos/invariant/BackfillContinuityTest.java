package io.eventd.chaos.invariant;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.journal.BackfillProgress.Phase;
import io.eventd.core.journal.BackfillScope;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.MetricRecord;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test writes a series of results to one key, as a projector would. */
class BackfillContinuityTest {
    private static final Pipeline PIPELINE = PipelineFile.parse("""
            name: shop
            source: {topics: [orders]}
            metrics:
              total: {values: {n: count(*)}}
              trailing: {window: {last: 1m}, values: {n: count(*)}}
            """, "shop.yaml", Map.of());
    private static final Backfill BACKFILL = new Backfill(10, List.of(), 0, false, List.of());

    private final CommittedVersions versions = new CommittedVersions(PIPELINE);
    private final BackfillContinuity continuity = new BackfillContinuity(PIPELINE);

    /** Generation 2 reads through checkpoint 12, and publishes at 13. */
    @BeforeEach
    void startBackfill() {
        List<MetricVersion> backfilling =
                DefinitionHistory.createInitial(PIPELINE).currentEpoch().metricVersions().stream()
                        .map(version -> MetricVersion.startingAfter(
                                        version.cutoverTime(), version.metric(), version.input(), 2)
                                .withBackfill(BACKFILL, BackfillScope.ALL))
                        .toList();
        Map.of(12L, Phase.READING, 13L, Phase.PUBLISHING)
                .forEach((checkpointId, phase) -> continuity.addCheckpoint(
                        new CheckpointProgress(
                                checkpointId,
                                0,
                                List.of(),
                                0,
                                Map.of(),
                                List.of(),
                                EventCounters.ZERO,
                                Map.of(),
                                List.of(new BackfillProgress(BACKFILL.id(), phase, List.of()))),
                        backfilling));
        writeResult("total", 9, 1, 5);
        writeResult("trailing", 9, 1, 5);
    }

    @Test
    void acceptsCompleteValues() {
        assertThat(writeResult("total", 13, 2, 6)).isEmpty();
        assertThat(writeResult("trailing", 13, 2, 1)).isEmpty();
    }

    @Test
    void findsValueThatLacksEarlierEvents() {
        assertThat(writeResult("total", 13, 2, 4)).contains(Violation.Kind.PARTIAL);
    }

    @Test
    void findsValueThatWasPublishedWhileReading() {
        assertThat(writeResult("trailing", 12, 2, 1)).contains(Violation.Kind.PARTIAL);
    }

    @Test
    void findsWithdrawalBeforeAllIsPublished() {
        assertThat(writeResult("trailing", 13, 2, 0)).contains(Violation.Kind.GAP);
    }

    @Test
    void findsKeyThatDisappearsAndReturnsUnlessItsEventsExpire() {
        assertThat(writeResult("total", 14, 2, 0)).isEmpty();
        assertThat(writeResult("total", 15, 2, 6)).contains(Violation.Kind.GAP);
        assertThat(writeResult("trailing", 14, 2, 0)).isEmpty();
        assertThat(writeResult("trailing", 15, 2, 1)).isEmpty();
    }

    @Test
    void ordersTrailingVersionsByTimeBeforeEvents() {
        assertThat(writeResult("trailing", 10, 1, 2)).isEmpty();
        assertThat(versions.advanceKey(new RedisEvent.Write(0, "shop:metrics:trailing:current:global", "{\"n\":5}")))
                .isEmpty();
    }

    /** Commits and applies a result, which is a withdrawal if {@code eventCount} is 0. */
    private Optional<Violation.Kind> writeResult(String metric, long checkpointId, int generation, long eventCount) {
        boolean trailing = metric.equals("trailing");
        String payload = eventCount == 0 ? null : "{\"n\":" + eventCount + "}";
        MetricRecord result = new MetricRecord(
                metric,
                "global",
                "global",
                null,
                trailing ? checkpointId : null,
                false,
                generation,
                eventCount,
                payload);
        ConsumerRecord<byte[], byte[]> record =
                new ConsumerRecord<>(PIPELINE.totalsTopic(), 0, 0, null, result.toJson());
        record.headers()
                .add(CommitMarker.CHECKPOINT_HEADER, Long.toString(checkpointId).getBytes(UTF_8));
        versions.addCommittedRecord(record);
        String key = "shop:metrics:" + metric + (trailing ? ":current" : ":total") + ":global";
        RedisEvent.Write write = new RedisEvent.Write(0, key, payload == null ? "" : payload);
        Optional<CommittedVersions.Version> before = versions.findCurrentVersion(key);
        CommittedVersions.Version after = versions.advanceKey(write).orElseThrow();
        return before.flatMap(version -> continuity.checkWrite(write, version, after));
    }
}
