package io.eventd.redis;

import static io.eventd.redis.ProjectorFixture.createResult;
import static io.eventd.testing.Waits.createWait;
import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.RedisSettings;
import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.Ports;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.RedisClientFactory;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.ResultNamespace;
import io.lettuce.core.KillArgs;
import io.lettuce.core.RedisException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class SentinelTest {
    @Test
    void rebuildsUnreplicatedResultsAfterFailover() throws Exception {
        try (ProjectorFixture fixture =
                new ProjectorFixture(ProjectorFixture.METRICS, "--repl-diskless-sync-delay", "0")) {
            String masterPort = Integer.toString(fixture.server.getPort());
            RedisServer replica = fixture.register(RedisServer.start(
                    ProjectorFixture.createTempDirectory(),
                    ServiceProfile.TEMPORARY,
                    "--replicaof",
                    Ports.LOOPBACK,
                    masterPort));
            RedisConnectionProvider promoted = fixture.register(new RedisConnectionProvider(
                    fixture.pipeline.withRedis(new RedisSettings(replica.getUri(), false))));
            waitUntil(() ->
                    promoted.readInfo().getOrDefault("master_link_status", "").equals("up"));
            int port = Ports.allocateFreePort();
            ChildProcess sentinel = fixture.register(startSentinel(fixture.server, port));
            waitUntil(() -> sentinel.readLogTail().contains("+slave"));

            Pipeline pipeline = fixture.pipeline.withRedis(
                    new RedisSettings("redis-sentinel://127.0.0.1:" + port + "?sentinelPassword=a%40b+c#main", false));
            RedisProjector projector = fixture.register(RedisProjector.start(pipeline));
            var replicated = createResult("m", 0, "ann", 1);
            fixture.send(replicated);
            waitUntil(() -> promoted.commands().get(fixture.getResultKey(replicated)) != null);

            // The replica can no longer authenticate, so it falls behind.
            promoted.commands().configSet("masterauth", "unknown");
            fixture.redis().clientKill(KillArgs.Builder.typeSlave());
            var missed = createResult("m", 0, "bob", 2);
            fixture.send(missed);
            fixture.awaitStored(missed);
            assertThat(promoted.commands().get(fixture.getResultKey(missed))).isNull();
            fixture.server.kill();

            var later = createResult("m", 0, "cat", 3);
            fixture.send(later);
            // Sentinel closes the replica's client connections when it promotes it.
            createWait()
                    .ignoreExceptionsInstanceOf(RedisException.class)
                    .until(() -> promoted.commands().get(fixture.getResultKey(later)) != null);
            ResultReader reader = fixture.register(ResultReader.open(pipeline));
            waitUntilAsserted(
                    () -> assertThat(reader.readResults("m", ResultNamespace.ofWindow(ProjectorFixture.T0), null, 10))
                            .containsExactly(replicated, missed, later));
            assertThat(reader.readLastRebuildTime()).isPresent();
            assertThat(projector.termination()).isNotDone();
        }
    }

    @Test
    void rejectsInvalidUriOptionsWithoutPassword() {
        assertThatThrownBy(() ->
                        RedisClientFactory.create(new RedisSettings("redis://:hidden@127.0.0.1?cacert=pom.xml", false)))
                .hasMessageContaining("would not use TLS")
                .hasMessageNotContaining("hidden");
        assertThatThrownBy(() ->
                        RedisClientFactory.create(new RedisSettings("rediss://127.0.0.1?cacert=missing.pem", false)))
                .hasMessageContaining("Cannot read the file missing.pem");
        assertThat(new RedisSettings("redis-sentinel://:a@127.0.0.1:1?sentinelPassword=b@c#main", false))
                .hasToString("redis-sentinel://127.0.0.1:1");
    }

    /** Sentinel is the same executable as the server. */
    private static ChildProcess startSentinel(RedisServer master, int port) throws Exception {
        Path directory = ProjectorFixture.createTempDirectory().toAbsolutePath();
        Path settings = Files.writeString(directory.resolve("sentinel.conf"), """
                bind 127.0.0.1
                port %d
                requirepass a@b+c
                sentinel monitor main 127.0.0.1 %d 1
                sentinel down-after-milliseconds main 2000
                sentinel failover-timeout main 5000
                """.formatted(port, master.getPort()));
        String executable =
                ProcessHandle.of(master.pid()).orElseThrow().info().command().orElseThrow();
        // Debian's redis-server is a link to an executable that selects its mode by its own file name.
        Path link = Files.createSymbolicLink(directory.resolve("redis-sentinel"), Path.of(executable));
        return ChildProcess.start(List.of(link.toString(), settings.toString()), directory.resolve("sentinel.log"));
    }
}
