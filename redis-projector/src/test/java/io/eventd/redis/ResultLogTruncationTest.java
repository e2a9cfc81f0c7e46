package io.eventd.redis;

import static io.eventd.redis.ProjectorFixture.createResult;
import static io.eventd.testing.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.result.MetricRecord;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.ServiceProfile;
import io.eventd.redis.store.StoredOffsets;
import io.eventd.testing.LogSegment;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A broker restarts without the last result that Redis holds, and new results reuse its offset. */
@Tag("slow")
class ResultLogTruncationTest {
    private static final MetricRecord KEPT = createResult("m", 0, "kept", 1);
    private static final MetricRecord LOST = createResult("m", 0, "lost", 1);
    private static final MetricRecord REUSING = createResult("m", 0, "reusing", 1);
    private static final MetricRecord LATER = createResult("m", 0, "later", 1);

    @Test
    void stopsUntilKeysAreDeleted() throws Exception {
        Path directory = ProjectorFixture.createTempDirectory();
        try (KafkaBroker broker = KafkaBroker.start(directory, ServiceProfile.TEMPORARY);
                ProjectorFixture withEpoch = new ProjectorFixture(broker, ProjectorFixture.METRICS);
                ProjectorFixture withoutEpoch = new ProjectorFixture(broker, ProjectorFixture.METRICS)) {
            LogSegment[] segments = {projectAndStop(withEpoch, directory), projectAndStop(withoutEpoch, directory)};
            TopicPartition partition = new TopicPartition(withoutEpoch.pipeline.metricsTopic(), 0);
            assertThat(withoutEpoch
                            .redis()
                            .hdel(withoutEpoch.keys.offsetsKey(), StoredOffsets.leaderEpochField(partition)))
                    .isOne();
            broker.kill();
            for (LogSegment segment : segments) {
                segment.truncate();
            }
            broker.restart();

            assertStopsAtTruncation(withoutEpoch);
            for (ProjectorFixture fixture : new ProjectorFixture[] {withEpoch, withoutEpoch}) {
                send(fixture, REUSING);
                send(fixture, LATER);
                assertStopsAtTruncation(fixture);
                assertThat(fixture.readStoredValue(LATER)).isNull();

                fixture.redis()
                        .del(fixture.redis()
                                .keys(fixture.pipeline.name() + ":*")
                                .toArray(String[]::new));
                List<MetricRecord> published = fixture.subscribe();
                fixture.register(RedisProjector.start(fixture.pipeline));
                fixture.awaitStored(REUSING, LATER, KEPT);
                assertThat(fixture.readStoredValue(LOST)).isNull();
                waitUntil(() -> published.contains(LATER));
                assertThat(published).containsExactlyInAnyOrder(REUSING, LATER);
            }
        }
    }

    private static LogSegment projectAndStop(ProjectorFixture fixture, Path brokerDirectory) {
        send(fixture, KEPT);
        LogSegment segment = LogSegment.capture(brokerDirectory, fixture.pipeline.metricsTopic());
        send(fixture, LOST);
        try (RedisProjector _ = fixture.startProjector()) {
            fixture.awaitStored(KEPT, LOST);
        }
        return segment;
    }

    private static void send(ProjectorFixture fixture, MetricRecord result) {
        fixture.sendToFirstPartition(System.currentTimeMillis(), result.toJson());
    }

    private static void assertStopsAtTruncation(ProjectorFixture fixture) {
        RedisProjector projector = fixture.startProjector();
        waitUntil(projector.termination()::isDone);
        assertThatThrownBy(projector.termination()::join)
                .cause()
                .isInstanceOf(FatalException.class)
                .hasMessageContainingAll("truncated", fixture.pipeline.metricsTopic() + "-0=2", "--reprocess");
    }
}
