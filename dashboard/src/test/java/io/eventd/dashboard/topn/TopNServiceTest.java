package io.eventd.dashboard.topn;

import static io.eventd.testing.Waits.createWait;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.RetriableException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.RedisSettings;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.MetricRecord;
import io.eventd.embedded.Ports;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.eventd.redis.batch.RetentionPolicyTracker;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.RedisChannels;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import io.lettuce.core.KillArgs;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopNServiceTest {
    /** More than are read without the cache. */
    private static final int GROUP_COUNT = 600;

    private static final Pipeline PIPELINE = PipelineFile.parse("""
            name: shop
            source: {topics: [events]}
            metrics: {all: {by: [user], values: {n: count(*)}}}
            """, "shop.yaml", Map.of());

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void servesNewLeaderAfterFailoverThatLeavesSubscriberConnected(boolean oldMasterResponds, @TempDir Path directory)
            throws Exception {
        try (RedisServer oldServer = RedisServer.start(directory.resolve("old"), ServiceProfile.TEMPORARY);
                RedisServer newServer = RedisServer.start(directory.resolve("new"), ServiceProfile.TEMPORARY);
                RedisConnectionProvider oldMaster =
                        new RedisConnectionProvider(PIPELINE.withRedis(new RedisSettings(oldServer.getUri(), false)));
                RedisConnectionProvider newMaster =
                        new RedisConnectionProvider(PIPELINE.withRedis(new RedisSettings(newServer.getUri(), false)));
                SwitchableProxy proxy = new SwitchableProxy(oldServer.getPort());
                ResultReader reader = ResultReader.open(PIPELINE.withRedis(
                        new RedisSettings("redis://" + Ports.LOOPBACK + ":" + proxy.getPort(), false)));
                TopNService service = new TopNService(reader)) {
            writeTotals(oldMaster, GROUP_COUNT, 0);
            writeTotals(newMaster, GROUP_COUNT, 0);
            assertThat(readLeader(service)).isEqualTo("u599");

            proxy.switchTarget(newServer.getPort());
            oldMaster.commands().clientKill(KillArgs.Builder.typeNormal());
            if (!oldMasterResponds) {
                oldMaster.commands().clientPause(120_000);
            }
            writeTotals(newMaster, 1, 1000);
            createWait()
                    .ignoreException(RetriableException.class)
                    .until(() -> reader.countGroups("all", ResultNamespace.TOTAL) == GROUP_COUNT);
            assertThat(readLeader(service)).isEqualTo("u0");

            writeTotals(newMaster, 2, 2000);
            assertThat(readLeader(service)).isEqualTo("u1");
        }
    }

    private static String readLeader(TopNService service) {
        return service.getTopGroups("all", ResultNamespace.TOTAL, "n", ZoneOffset.UTC, 1)
                .getFirst();
    }

    /** Applies one batch, which sets the count of each group to {@code baseCount} plus its index. */
    private static void writeTotals(RedisConnectionProvider redis, int groupCount, long baseCount) {
        WriteBatch batch = new WriteBatch(
                new RedisKeys(PIPELINE.name()),
                new RedisChannels(PIPELINE.name(), 0, false),
                new RetentionPolicyTracker(PIPELINE.metrics()).getPolicies(),
                WriteBatch.Kind.PUBLISH);
        IntStream.range(0, groupCount).forEach(index -> {
            long count = baseCount + index;
            MetricRecord total =
                    new MetricRecord("all", "user", "u" + index, null, null, false, 1, count, "{\"n\":" + count + "}");
            batch.add(new ConsumerRecord<>(PIPELINE.totalsTopic(), 0, index, null, total.toJson()));
        });
        redis.awaitStatus(redis.sendBatch(RedisConnectionProvider.loadScript("apply.lua"), batch.serialize()));
    }
}
