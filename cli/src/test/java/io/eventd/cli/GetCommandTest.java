package io.eventd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.result.MetricRecord;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import io.eventd.redis.store.VersionCodec;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GetCommandTest extends ProcessTest {
    private final RedisKeys keys = new RedisKeys("p");

    @Test
    void printsNamedGroupsOfTrailingMetricInOrderWithAsOfTime(@TempDir Path directory) throws IOException {
        try (RedisServer server = RedisServer.start(directory.resolve("redis"), ServiceProfile.TEMPORARY);
                RedisClient client = RedisClient.create(server.getUri())) {
            eventd.writeFile("p.yaml", """
                    name: p
                    redis: {uri: "%s"}
                    source: {topics: [in]}
                    metrics: {card: {by: [id], window: {last: 1h}, values: {n: count(*)}}}
                    """.formatted(server.getUri()));
            RedisCommands<String, String> redis = client.connect().sync();
            List.of("a", "b", "c").forEach(group -> storeResult(redis, group));
            redis.hset(keys.metricWatermarksKey(), "card", "1000");

            var get = eventd.start("get", "p.yaml", "card", "c", "absent", "a", "c")
                    .awaitExitCode(0);

            assertThat(get.readStdout().lines())
                    .map(line -> MetricRecord.parse(line.getBytes(UTF_8)).dimensionValue())
                    .containsExactly("c", "a");
            assertThat(get.readStderr()).contains("card is as of 1970-01-01 00:00:01", "down or catching up");
        }
    }

    private void storeResult(RedisCommands<String, String> redis, String group) {
        MetricRecord record = new MetricRecord("card", "id", group, null, 1000L, false, 1, 1, "{\"n\":1}");
        byte[] version = new VersionCodec().encodeTrailingVersion(record).toByteArray();
        redis.set(keys.resultKey("card", ResultNamespace.CURRENT, group), record.payload());
        redis.hset(keys.versionsKey("card", ResultNamespace.CURRENT), group, new String(version, UTF_8));
    }
}
