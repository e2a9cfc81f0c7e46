package io.eventd.redis;

import static io.eventd.redis.ProjectorFixture.MINUTE;
import static io.eventd.redis.ProjectorFixture.T0;
import static io.eventd.redis.ProjectorFixture.createPayload;
import static io.eventd.testing.Waits.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.ResultHeaders;
import io.eventd.core.result.RetentionPolicy;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.JournalState;
import io.eventd.kafka.KafkaFutures;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.store.RedisKeys;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class LatestResultArchiverTest {
    @Test
    void rebuildRestoresLatestKeyWhoseRecordWasDeleted() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS);
                RedisContext context = RedisContext.of(fixture.pipeline)) {
            MetricRecord result = ProjectorFixture.createResult("m", 0, "alice", 1);
            fixture.sendToFirstPartition(System.currentTimeMillis(), result.toJson());
            fixture.startProjector();
            fixture.awaitStored(result);

            archiveAndDeleteRecords(fixture, context);
            fixture.redis().flushall();

            waitUntil(() -> result.payload().equals(fixture.redis().get(fixture.keys.latestKey("m"))));
        }
    }

    @Test
    void archivedResultOfChangedWindowsFollowsCorrectionOfEarlierWindow() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS);
                RedisContext context = RedisContext.of(fixture.pipeline)) {
            RetentionPolicy policy = new RetentionPolicy(Duration.ofMinutes(5), true, false, false);
            MetricRecord latest =
                    new MetricRecord("m", "user", "alice", T0 + MINUTE, T0 + 2 * MINUTE, true, 2, 1, createPayload(1));
            MetricRecord correction =
                    new MetricRecord("m", "user", "alice", T0, T0 + MINUTE, true, 2, 7, createPayload(7));
            fixture.sendWithHeaders(1, ResultHeaders.encode(policy, false, 2), latest);
            fixture.startProjector();
            fixture.awaitStored(latest);

            archiveAndDeleteRecords(fixture, context);
            fixture.sendWithHeaders(2, ResultHeaders.encode(policy, true, 2), correction);
            fixture.awaitStored(correction);
            fixture.redis().flushall();

            fixture.awaitStored(correction);
            waitUntil(() -> latest.payload().equals(fixture.redis().get(fixture.keys.latestKey("m"))));
        }
    }

    @Test
    void archivedRetractionOfBackfillDoesNotHideLaterResultOfItsWindow() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS);
                RedisContext context = RedisContext.of(fixture.pipeline)) {
            RetentionPolicy policy = new RetentionPolicy(Duration.ofMinutes(5), true, false, false);
            MetricRecord retraction = new MetricRecord("m", "user", "zoe", T0, T0 + MINUTE, true, 2, 0, null);
            MetricRecord later = new MetricRecord("m", "user", "alice", T0, T0 + MINUTE, true, 2, 1, createPayload(1));
            fixture.sendWithHeaders(1, policy, true, retraction);
            try (RedisProjector _ = RedisProjector.start(fixture.pipeline)) {
                fixture.awaitCaughtUp();
            }
            archiveAndDeleteRecords(fixture, context);
            fixture.redis().flushall();
            new LatestResultArchiver(context, () -> 0)
                    .restoreIfRebuilt(
                            JournalReader.read(context.clients(), fixture.pipeline), context.readStoredOffsets());
            assertThat(fixture.redis().hget(fixture.keys.metadataKey("m"), RedisKeys.LATEST_RECORD_FIELD))
                    .isEqualTo(new String(retraction.toJson(), UTF_8));

            WriteBatch batch = context.createBatch(WriteBatch.Kind.PUBLISH);
            batch.add(new ConsumerRecord<>(fixture.pipeline.metricsTopic(), 0, 0, null, later.toJson()));
            context.applyBatch(batch);

            assertThat(fixture.redis().get(fixture.keys.latestKey("m"))).isEqualTo(later.payload());
        }
    }

    private static void archiveAndDeleteRecords(ProjectorFixture fixture, RedisContext context) {
        AtomicLong clockMillis = new AtomicLong();
        LatestResultArchiver archiver = new LatestResultArchiver(context, clockMillis::get);
        JournalState journal = JournalReader.read(context.clients(), fixture.pipeline);
        archiver.archiveIfDue(journal, List.of("m"));
        clockMillis.addAndGet(LatestResultArchiver.INTERVAL.toMillis());
        archiver.archiveIfDue(journal, List.of("m"));

        Map<TopicPartition, RecordsToDelete> deletions = new HashMap<>();
        fixture.fetchEndOffsets().forEach((partition, endOffset) -> {
            if (partition.topic().equals(fixture.pipeline.metricsTopic())) {
                deletions.put(partition, RecordsToDelete.beforeOffset(endOffset));
            }
        });
        KafkaFutures.await(fixture.admin.deleteRecords(deletions).all());
    }
}
