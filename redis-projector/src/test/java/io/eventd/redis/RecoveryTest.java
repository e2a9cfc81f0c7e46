package io.eventd.redis;

import static io.eventd.redis.ProjectorFixture.MINUTE;
import static io.eventd.redis.ProjectorFixture.createPayload;
import static io.eventd.redis.ProjectorFixture.createResult;
import static io.eventd.redis.ProjectorFixture.createTotal;
import static io.eventd.testing.Waits.createWait;
import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.RedisSettings;
import io.eventd.core.result.MetricRecord;
import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.Ports;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.eventd.kafka.KafkaFutures;
import io.eventd.redis.batch.RetentionPolicyTracker;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.ApplyStatus;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.ResultNamespace;
import io.lettuce.core.KillArgs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RecoveryTest {
    @Test
    void rebuildsRedisWithoutRepublishing() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            List<MetricRecord> received = fixture.subscribe();
            MetricRecord[] records = {createResult("m", 0, "alice", 1), createTotal("alice", 1)};
            fixture.send(records);
            RedisProjector first = fixture.startProjector();
            fixture.awaitStored(records);

            fixture.redis().flushall();
            fixture.awaitStored(records);

            first.close();
            fixture.redis().flushall();
            fixture.startProjector();
            fixture.awaitStored(records);

            fixture.send(createTotal("alice", 2));
            waitUntil(() -> received.contains(createTotal("alice", 2)));
            assertThat(received).containsExactlyInAnyOrder(records[0], records[1], createTotal("alice", 2));
        }
    }

    @Test
    void catchesUpAfterRedisRestartsFromOldSnapshot() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            fixture.startProjector();
            fixture.send(createTotal("alice", 1));
            fixture.awaitStored(createTotal("alice", 1));
            fixture.redis().save();
            fixture.send(createTotal("alice", 2));
            fixture.awaitStored(createTotal("alice", 2));
            fixture.server.restart();
            fixture.awaitStored(createTotal("alice", 2));
        }
    }

    @Test
    void followsSentinelFailoverToLaggingReplica() throws Exception {
        try (ProjectorFixture fixture =
                        new ProjectorFixture(ProjectorFixture.METRICS, "--repl-diskless-sync-delay", "0");
                RedisServer replica = RedisServer.start(
                        ProjectorFixture.createTempDirectory(),
                        ServiceProfile.TEMPORARY,
                        "--replicaof",
                        Ports.LOOPBACK,
                        Integer.toString(fixture.server.getPort()))) {
            waitUntil(() -> fixture.redis().info("replication").contains("state=online"));
            int port = Ports.allocateFreePort();
            Path directory = ProjectorFixture.createTempDirectory().toAbsolutePath();
            Path settings = Files.writeString(
                    directory.resolve("sentinel.conf"), """
        bind 127.0.0.1
        port %d
        sentinel monitor main 127.0.0.1 %d 1
        sentinel down-after-milliseconds main 1000
        sentinel failover-timeout main 3000
        """.formatted(port, fixture.server.getPort()));
            ChildProcess sentinel = fixture.register(ChildProcess.start(
                    List.of(fixture.server.getExecutable().toString(), settings.toString(), "--sentinel"),
                    directory.resolve("log")));
            waitUntil(() -> sentinel.readLogTail().contains("+slave"));
            fixture.register(RedisProjector.start(fixture.pipeline.withRedis(
                    new RedisSettings("redis-sentinel://127.0.0.1:" + port + "#main", false))));
            fixture.send(createTotal("alice", 1));
            fixture.awaitStored(createTotal("alice", 1));

            // The master rejects these credentials, so the replica cannot reconnect.
            RedisConnectionProvider promoted = fixture.register(new RedisConnectionProvider(
                    fixture.pipeline.withRedis(new RedisSettings(replica.getUri(), false))));
            promoted.commands().configSet("masterauth", "wrong");
            promoted.commands().configSet("masteruser", "nobody");
            fixture.redis().clientKill(KillArgs.Builder.typeSlave());
            MetricRecord missed = createTotal("alice", 2);
            fixture.send(missed);
            fixture.awaitStored(missed);
            assertThat(promoted.commands().get(fixture.getResultKey(missed))).isNotEqualTo(missed.payload());

            fixture.server.kill();
            createWait()
                    .ignoreExceptions()
                    .until(() -> missed.payload().equals(promoted.commands().get(fixture.getResultKey(missed))));
        }
    }

    @Test
    void rebuildRestoresLatestKeyFromExpiredResult() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            fixture.sendToFirstPartition(
                    System.currentTimeMillis() - 60 * MINUTE,
                    createResult("m", 5, "alice", 7).toJson());
            fixture.sendToFirstPartition(
                    System.currentTimeMillis(), createResult("m", 0, "bob", 1).toJson());
            fixture.startProjector();
            fixture.awaitCaughtUp();
            assertThat(fixture.redis().get(fixture.keys.latestKey("m"))).isEqualTo(createPayload(7));
            assertThat(fixture.readStoredValue(createResult("m", 5, "alice", 7)))
                    .isNull();
            assertThat(fixture.readStoredValue(createResult("m", 0, "bob", 1))).isEqualTo(createPayload(1));
        }
    }

    @Test
    void retriesAfterRedisErrorsWithoutLosingRecords() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            List<MetricRecord> received = fixture.subscribe();
            fixture.startProjector();
            fixture.awaitCaughtUp();
            String index = fixture.keys.groupIndexKey("all", ResultNamespace.TOTAL);

            assertRecoversFromError(
                    fixture,
                    "WRONGTYPE " + index,
                    createTotal("a", 1),
                    () -> fixture.redis().set(index, "x"),
                    () -> fixture.redis().del(index));
            assertRecoversFromError(
                    fixture,
                    "OOM",
                    createTotal("b", 1),
                    () -> fixture.redis().configSet("maxmemory", "1"),
                    () -> fixture.redis().configSet("maxmemory", "0"));
            assertRecoversFromError(
                    fixture,
                    "READONLY",
                    createTotal("c", 1),
                    () -> fixture.redis().replicaof(Ports.LOOPBACK, fixture.server.getPort()),
                    () -> fixture.redis().replicaofNoOne());
            fixture.redis().scriptFlush();
            fixture.send(createTotal("d", 1));
            waitUntilAsserted(() -> assertThat(received)
                    .containsExactly(
                            createTotal("a", 1), createTotal("b", 1), createTotal("c", 1), createTotal("d", 1)));
        }
    }

    private static void assertRecoversFromError(
            ProjectorFixture fixture, String error, MetricRecord record, Runnable injectFault, Runnable removeFault) {
        try (LogCapture log = new LogCapture()) {
            injectFault.run();
            fixture.send(record);
            log.awaitText(error);
            assertThat(fixture.readStoredValue(record)).isNull();
            ResultReader reader = fixture.openReader();
            waitUntilAsserted(() -> assertThat(reader.findProjectionError(true))
                    .get()
                    .asString()
                    .contains("rejects writes", error));
            removeFault.run();
            fixture.awaitStored(record);
            log.awaitText("can use Redis at " + fixture.server.getUri() + " again");
        }
    }

    @Test
    @Tag("slow")
    void waitsForUnreachableServicesAndLogsTheirAddresses() throws Exception {
        try (KafkaBroker broker = KafkaBroker.start(ProjectorFixture.createTempDirectory(), ServiceProfile.TEMPORARY);
                ProjectorFixture fixture =
                        new ProjectorFixture(broker, ProjectorFixture.METRICS, "--requirepass", "hunter2");
                LogCapture log = new LogCapture()) {
            var pipeline = fixture.pipeline.withRedis(
                    new RedisSettings(fixture.server.getUri().replace("//", "//:hunter2@"), false));
            fixture.send(createTotal("alice", 1));
            broker.kill();
            fixture.server.kill();
            RedisProjector projector = fixture.register(RedisProjector.start(pipeline));
            log.awaitText("cannot use Redis at " + fixture.server.getUri());
            log.awaitText("Cannot reach Kafka at " + broker.getBootstrapServers());
            broker.restart();
            fixture.server.restart();
            ResultReader reader = fixture.register(ResultReader.open(pipeline));
            waitUntil(() -> !reader.readResults("all", ResultNamespace.TOTAL, List.of("alice"))
                    .isEmpty());

            broker.kill();
            log.awaitText("cannot use Kafka at " + broker.getBootstrapServers());
            broker.restart();
            fixture.send(createTotal("bob", 1));
            waitUntil(() -> !reader.readResults("all", ResultNamespace.TOTAL, List.of("bob"))
                    .isEmpty());
            assertThat(projector.termination()).isNotDone();
            assertThat(log.text()).doesNotContain("hunter2");
        }
    }

    @Test
    void reassignsPartitionsOfSuspendedInstance() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            List<MetricRecord> received = fixture.subscribe();
            List<MetricRecord> sent = new ArrayList<>();
            fixture.startProjector();
            ChildProcess other = fixture.register(ChildProcess.startJava(
                    ProjectorProcess.class.getName(),
                    List.of("-XX:TieredStopAtLevel=1"),
                    List.of(fixture.name, fixture.pipeline.kafka().bootstrap(), fixture.server.getUri()),
                    ProjectorFixture.createTempDirectory().resolve("projector.log")));
            createWait()
                    .ignoreExceptions()
                    .until(() -> countPartitionsPerMember(fixture).equals(List.of(4, 4)));
            sendRound(fixture, 1, sent);

            other.suspend();
            sendRound(fixture, 2, sent);
            assertThat(countPartitionsPerMember(fixture)).containsExactly(8);

            other.resume();
            sendRound(fixture, 3, sent);
            waitUntil(() -> countPartitionsPerMember(fixture).equals(List.of(4, 4)));
            sendRound(fixture, 4, sent);

            waitUntil(() -> received.size() >= sent.size());
            assertThat(received).containsExactlyInAnyOrderElementsOf(sent);
            assertThat(sent.subList(sent.size() - 40, sent.size()))
                    .allSatisfy(record ->
                            assertThat(fixture.readStoredValue(record)).isEqualTo(createPayload(4)));
        }
    }

    @Test
    void rejectsBatchWithStaleOffsets() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS);
                RedisConnectionProvider connection = new RedisConnectionProvider(fixture.pipeline)) {
            fixture.redis().hset(fixture.keys.offsetsKey(), "next:topic:0", "8");
            WriteBatch stale = new WriteBatch(
                    fixture.keys,
                    fixture.channels,
                    new RetentionPolicyTracker(fixture.pipeline.metrics()).getPolicies(),
                    WriteBatch.Kind.PUBLISH);
            stale.add(new ConsumerRecord<>(
                    "topic", 0, 5, null, createTotal("alice", 1).toJson()));
            stale.compareAndSet("next:topic:0", "5", "6");

            assertThat(connection.awaitStatus(
                            connection.sendBatch(RedisConnectionProvider.loadScript("apply.lua"), stale.serialize())))
                    .isEqualTo(ApplyStatus.REJECTED);
            assertThat(fixture.redis().keys("*")).containsExactly(fixture.keys.offsetsKey());
            assertThat(fixture.redis().hget(fixture.keys.offsetsKey(), "next:topic:0"))
                    .isEqualTo("8");
        }
    }

    private static void sendRound(ProjectorFixture fixture, int events, List<MetricRecord> sent) {
        List<MetricRecord> round = IntStream.range(0, 40)
                .mapToObj(i -> i % 2 == 0 ? createTotal("u" + i, events) : createResult("m", 0, "u" + i, events))
                .toList();
        fixture.send(round.toArray(MetricRecord[]::new));
        sent.addAll(round);
        fixture.awaitCaughtUp();
    }

    private static List<Integer> countPartitionsPerMember(ProjectorFixture fixture) {
        String group = fixture.name + "-projector";
        return KafkaFutures.await(
                        fixture.admin.describeConsumerGroups(List.of(group)).all())
                .get(group)
                .members()
                .stream()
                .map(member -> member.assignment().topicPartitions().size())
                .toList();
    }

    static final class ProjectorProcess {
        private ProjectorProcess() {}

        public static void main(String[] arguments) {
            RedisProjector.start(ProjectorFixture.createPipeline(
                            arguments[0], arguments[1], arguments[2], ProjectorFixture.METRICS))
                    .termination()
                    .join();
        }
    }
}
