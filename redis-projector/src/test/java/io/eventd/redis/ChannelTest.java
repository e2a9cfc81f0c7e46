package io.eventd.redis;

import static io.eventd.redis.ProjectorFixture.createResult;
import static io.eventd.testing.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.RedisSettings;
import io.eventd.core.result.MetricRecord;
import io.eventd.embedded.Ports;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.client.ChangeNotification;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.client.Subscription;
import io.eventd.redis.store.ApplyStatus;
import io.eventd.redis.store.RedisConnectionProvider;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class ChannelTest {
    @Test
    void publishesToSubscriberThatJoinsLater() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            assertReceivesLaterResults(fixture, fixture::subscribe);
        }
    }

    @Test
    void publishesOnSeparateChannelsInAnotherDatabase() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            Pipeline inDatabase3 = fixture.pipeline.withRedis(new RedisSettings(fixture.server.getUri() + "/3", false));
            List<MetricRecord> results0 =
                    fixture.subscribeOn(fixture.server, commands -> commands.subscribe(fixture.name + ":metrics"));
            List<MetricRecord> results3 =
                    fixture.subscribeOn(fixture.server, commands -> commands.subscribe(fixture.name + ":db3:metrics"));
            List<ChangeNotification> changes0 = new CopyOnWriteArrayList<>();
            List<ChangeNotification> changes3 = new CopyOnWriteArrayList<>();
            Subscription subscription0 = fixture.register(fixture.openReader().subscribe(changes0::add));
            fixture.register(fixture.register(ResultReader.open(inDatabase3)).subscribe(changes3::add));

            fixture.send(createWindowResults(0, 1));
            fixture.register(RedisProjector.start(inDatabase3));
            waitUntil(() -> results3.size() == 1 && changes3.size() == 1);
            assertThat(subscription0.awaitCaughtUp()).isTrue();
            assertThat(changes0).isEmpty();
            assertThat(results0).isEmpty();
        }
    }

    @Test
    void publishesToPatternSubscriber() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            assertReceivesLaterResults(
                    fixture, () -> fixture.subscribeOn(fixture.server, commands -> commands.psubscribe("*:metrics")));
        }
    }

    @Test
    void publishesToSubscriberOnReplica() throws Exception {
        try (ProjectorFixture fixture =
                new ProjectorFixture(ProjectorFixture.METRICS, "--repl-diskless-sync-delay", "0")) {
            assertReceivesLaterResults(fixture, () -> {
                String port = Integer.toString(fixture.server.getPort());
                RedisServer replica = fixture.register(RedisServer.start(
                        ProjectorFixture.createTempDirectory(),
                        ServiceProfile.TEMPORARY,
                        "--replicaof",
                        Ports.LOOPBACK,
                        port));
                RedisConnectionProvider replicaConnection = fixture.register(new RedisConnectionProvider(
                        fixture.pipeline.withRedis(new RedisSettings(replica.getUri(), false))));
                waitUntil(() -> replicaConnection
                        .readInfo()
                        .getOrDefault("master_link_status", "")
                        .equals("up"));
                return fixture.subscribeOn(replica, commands -> commands.subscribe(fixture.channels.resultsChannel()));
            });
        }
    }

    @Test
    void publishesWhenPubsubCommandIsDenied() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            assertReceivesLaterResults(fixture, () -> {
                fixture.redis().aclSetuser("default", new AclSetuserArgs().removeCommand(CommandType.PUBSUB));
                return fixture.subscribe();
            });
        }
    }

    private static void assertReceivesLaterResults(ProjectorFixture fixture, Supplier<List<MetricRecord>> subscribe) {
        fixture.startProjector();
        fixture.send(createWindowResults(0, 3));
        fixture.awaitCaughtUp();
        fixture.send(createWindowResults(1, 3));
        fixture.awaitCaughtUp();

        List<MetricRecord> received = subscribe.get();
        MetricRecord[] laterResults = createWindowResults(2, 2500);
        fixture.send(laterResults);
        waitUntil(() -> received.size() >= laterResults.length);
        assertThat(received).containsExactlyInAnyOrder(laterResults);
    }

    @Test
    void sendsBatchOnlyAfterItsPredecessorAndReportsLocalSubscribers() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS);
                RedisContext context = RedisContext.of(fixture.pipeline)) {
            RedisConnectionProvider redis = context.redis();
            WriteBatch batch = context.createBatch(WriteBatch.Kind.PUBLISH);
            assertThat(redis.awaitStatus(context.sendBatch(batch))).isEqualTo(ApplyStatus.NO_SUBSCRIBERS);

            fixture.subscribe();
            CompletableFuture<Void> predecessor = new CompletableFuture<>();
            RedisFuture<String> reply = context.sendBatchAfter(predecessor, batch);
            // Replies arrive in order, so this one would follow that of a batch that was sent.
            redis.commands().ping();
            assertThat(reply.isDone()).isFalse();

            predecessor.completeExceptionally(new RedisException("The previous batch failed."));
            assertThat(redis.awaitStatus(reply)).isEqualTo(ApplyStatus.LOCAL_SUBSCRIBERS);
        }
    }

    @Test
    void failsDeferredBatchWhoseConnectionWasClosed() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS);
                RedisContext context = RedisContext.of(fixture.pipeline)) {
            CompletableFuture<Void> predecessor = new CompletableFuture<>();
            RedisFuture<String> reply =
                    context.sendBatchAfter(predecessor, context.createBatch(WriteBatch.Kind.PUBLISH));
            context.redis().disconnect();
            predecessor.complete(null);
            assertThatThrownBy(() -> context.redis().awaitStatus(reply))
                    .isInstanceOf(RedisException.class)
                    .hasMessageContaining("closed");
        }
    }

    @Test
    void interleavesPartitionsWithBacklog() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            int resultsPerPartition = 5 * WriteBatch.MAX_RESULTS;
            for (int partition : List.of(0, 1)) {
                fixture.sendRaw(List.of(createWindowResults(partition, resultsPerPartition)).stream()
                        .map(record -> new ProducerRecord<byte[], byte[]>(
                                fixture.pipeline.metricsTopic(), partition, null, record.toJson()))
                        .toList());
            }
            List<MetricRecord> received = fixture.subscribe();
            fixture.startProjector();
            waitUntil(() -> received.size() == 2 * resultsPerPartition);
            assertThat(received.stream()
                            .limit(resultsPerPartition)
                            .map(record -> Objects.requireNonNull(record.windowStart())))
                    .contains(ProjectorFixture.T0, ProjectorFixture.T0 + ProjectorFixture.MINUTE);
        }
    }

    private static MetricRecord[] createWindowResults(int minute, int groupCount) {
        return IntStream.range(0, groupCount)
                .mapToObj(user -> createResult("m", minute, "user-" + user, 1))
                .toArray(MetricRecord[]::new);
    }
}
