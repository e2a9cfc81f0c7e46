package io.eventd.chaos.cluster;

import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Function;

/** The Redis server. The projectors connect through a {@link TcpProxy}; the checks connect directly. */
public final class ProxiedRedis implements AutoCloseable {
    private final Path directory;
    private final RedisServer server;
    private final TcpProxy proxy;
    private final RedisClient client = RedisClient.create();

    ProxiedRedis(Path directory) {
        this.directory = directory;
        server = RedisServer.start(directory, ServiceProfile.TEMPORARY);
        proxy = TcpProxy.toRedis(server.getPort());
    }

    public RedisServer getServer() {
        return server;
    }

    public TcpProxy getProxy() {
        return proxy;
    }

    /** Returns the file that {@code SAVE} writes and that Redis loads at startup. */
    public Path getSnapshotFile() {
        return directory.resolve("dump.rdb");
    }

    public <T> T execute(Function<RedisCommands<String, String>, T> command) {
        return execute(RedisURI.DEFAULT_TIMEOUT_DURATION, command);
    }

    public boolean isResponsive() {
        try {
            return execute(ChaosCluster.PROBE_TIMEOUT, RedisCommands::ping) != null;
        } catch (RedisException e) {
            return false;
        }
    }

    private <T> T execute(Duration timeout, Function<RedisCommands<String, String>, T> command) {
        RedisURI uri = RedisURI.create(server.getUri());
        uri.setTimeout(timeout);
        try (var connection = client.connect(uri)) {
            return command.apply(connection.sync());
        }
    }

    @Override
    public void close() {
        client.shutdown(Duration.ZERO, ChaosCluster.PROBE_TIMEOUT);
        proxy.close();
        server.close();
    }
}
