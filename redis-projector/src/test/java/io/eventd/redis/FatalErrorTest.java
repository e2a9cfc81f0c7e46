package io.eventd.redis;

import static io.eventd.redis.ProjectorFixture.MINUTE;
import static io.eventd.redis.ProjectorFixture.createResult;
import static io.eventd.testing.Waits.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.config.RedisSettings;
import io.eventd.core.result.MetricRecord;
import io.eventd.kafka.KafkaFutures;
import io.eventd.kafka.TopicAdmin;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Each fatal error stops the projector with a message, and the remedy in the message works. */
class FatalErrorTest {
    private static final MetricRecord BEFORE = createResult("m", 0, "before", 1);
    private static final MetricRecord AFTER = createResult("m", 0, "after", 1);

    private final long now = System.currentTimeMillis();

    @Test
    void stopsOnUnparsableRecord() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            fixture.sendToFirstPartition(now, BEFORE.toJson());
            fixture.sendToFirstPartition(now, null);
            fixture.sendToFirstPartition(now - 60 * MINUTE, "expired anyway".getBytes(UTF_8));
            fixture.sendToFirstPartition(now, "{\"hello\":1}".getBytes(UTF_8));
            fixture.sendToFirstPartition(now, AFTER.toJson());

            String message = awaitFailureMessage(fixture.startProjector());
            assertThat(message).contains("offset 3 of " + fixture.name + "-metrics, partition 0");
            assertThat(fixture.readStoredValue(BEFORE)).isNotNull();
            assertThat(fixture.readStoredValue(AFTER)).isNull();
            applyRemedyAndRestart(fixture, message);
            fixture.awaitStored(AFTER);
        }
    }

    @Test
    void stopsOnResultsDeletedBeforeTheyWereApplied() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            fixture.sendToFirstPartition(now, BEFORE.toJson());
            fixture.sendToFirstPartition(now, AFTER.toJson());
            deleteRecordsBefore(fixture, 1);

            String message = awaitFailureMessage(fixture.startProjector());
            assertThat(message).contains("offsets 0 to 0", "were deleted");
            applyRemedyAndRestart(fixture, message);
            fixture.awaitStored(AFTER);
        }
    }

    @Test
    void skipsDeletedRecordsThatExpired() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            fixture.sendToFirstPartition(now - 60 * MINUTE, BEFORE.toJson());
            fixture.sendToFirstPartition(now - 59 * MINUTE, BEFORE.toJson());
            fixture.sendToFirstPartition(now, AFTER.toJson());
            deleteRecordsBefore(fixture, 1);
            fixture.startProjector();
            fixture.awaitStored(AFTER);
        }
    }

    @Test
    void stopsOnRecreatedTopic() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            RedisProjector running = fixture.startProjector();
            fixture.send(BEFORE);
            fixture.awaitStored(BEFORE);
            String topic = fixture.pipeline.metricsTopic();
            KafkaFutures.await(fixture.admin.deleteTopics(List.of(topic)).all());
            waitUntil(() ->
                    TopicAdmin.describeTopics(fixture.admin, List.of(topic)).isEmpty());
            TopicAdmin.createOrUpdateTopics(fixture.pipeline);

            assertThat(awaitFailureMessage(running)).contains(topic, "recreated");
            assertThat(awaitFailureMessage(fixture.startProjector())).contains(topic, "recreated");
        }
    }

    @Test
    void stopsOnUnknownFormatVersion() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            fixture.redis().hset(fixture.keys.offsetsKey(), "format", "2");
            assertThat(awaitFailureMessage(fixture.startProjector())).contains("have format 2");
            assertThatThrownBy(fixture::openReader).hasMessageContaining("have format 2");
        }
    }

    @Test
    void stopsOnRedisClusterEvenIfInfoIsDenied() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(
                ProjectorFixture.METRICS, "--cluster-enabled", "yes", "--rename-command", "INFO", "HIDDEN-INFO")) {
            assertThat(awaitFailureMessage(fixture.startProjector())).contains("is a Redis Cluster", "redis.cluster");
        }
    }

    @Test
    void stopsIfClusterIsSetForStandaloneServer() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            var cluster = new RedisSettings(fixture.server.getUri(), true);
            assertThat(awaitFailureMessage(RedisProjector.start(fixture.pipeline.withRedis(cluster))))
                    .contains("is not a Redis Cluster", "Remove redis.cluster");
        }
    }

    @Test
    void rejectsWrongPasswordOrInvalidUriWithoutQuotingPassword() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS, "--requirepass", "right")) {
            var wrong = new RedisSettings(fixture.server.getUri().replace("//", "//:hunter2@"), false);
            assertThat(awaitFailureMessage(RedisProjector.start(fixture.pipeline.withRedis(wrong))))
                    .contains("rejected the credentials")
                    .doesNotContain("hunter2");
            var malformed = new RedisSettings(fixture.server.getUri().replace("//", "//:hunter2 %@"), false);
            assertThatThrownBy(() -> RedisProjector.start(fixture.pipeline.withRedis(malformed)))
                    .hasMessageContaining("not a Redis URI")
                    .hasMessageNotContaining("hunter2")
                    .hasNoCause();
        }
    }

    private static String awaitFailureMessage(RedisProjector projector) {
        waitUntil(() -> projector.termination().isDone());
        Throwable failure =
                projector.termination().handle((none, thrown) -> thrown).join();
        assertThat(failure).isInstanceOf(FatalException.class);
        return failure.getMessage();
    }

    private static void applyRemedyAndRestart(ProjectorFixture fixture, String message) {
        String[] command = message.substring(message.indexOf("HSET")).split(" ", -1);
        fixture.redis().hset(command[1], command[2], command[3]);
        fixture.startProjector();
    }

    private static void deleteRecordsBefore(ProjectorFixture fixture, long offset) {
        var partition = new TopicPartition(fixture.pipeline.metricsTopic(), 0);
        KafkaFutures.await(fixture.admin
                .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(offset)))
                .all());
    }
}
