package io.eventd.redis.store;

import static io.eventd.redis.store.RedisClientFactory.COMMAND_TIMEOUT;
import static io.eventd.redis.store.RedisClientFactory.CONNECT_TIMEOUT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.FatalException;
import io.eventd.core.Sleeps;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.RedisSettings;
import io.lettuce.core.LettuceFutures;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A thread-safe connection to Redis that reconnects on the first use after a failure. Lettuce's automatic reconnection
 * is disabled, because it queues commands without bound and resends unacknowledged ones.
 *
 * <p>In a Redis Cluster it leads to the master of the pipeline's hash slot. While that slot is being migrated, its keys
 * are divided between two nodes, and scripts are rejected until the migration has completed.
 */
public final class RedisConnectionProvider implements AutoCloseable {
    private static final Duration CLUSTER_RETRY_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration CLUSTER_RETRY_BACKOFF = Duration.ofMillis(50);

    private final RedisSettings settings;
    private final RedisKeys keys;
    private final RedisClient client;
    private @Nullable StatefulRedisConnection<String, String> connection;

    public RedisConnectionProvider(Pipeline pipeline) {
        settings = pipeline.redis();
        keys = RedisKeys.of(pipeline);
        client = RedisClientFactory.create(settings);
    }

    public static String loadScript(String name) {
        try (InputStream source = RedisConnectionProvider.class.getResourceAsStream("/io/eventd/redis/" + name)) {
            return new String(source.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public RedisCommands<String, String> commands() {
        return getConnection().sync();
    }

    /**
     * Runs a script with the probe key appended to {@code scriptKeys}. A cluster node then rejects the call before it
     * starts if the slot is being migrated. Otherwise it would fail halfway, at the first key that the node lacks, and
     * Redis does not roll back.
     */
    @SuppressWarnings("TypeParameterUnusedInFormals") // outputType selects T, as in Lettuce's eval.
    public <T> T runScript(String script, ScriptOutputType outputType, List<String> scriptKeys, String... arguments) {
        String[] declaredKeys = Stream.concat(scriptKeys.stream(), Stream.of(keys.writeProbeKey()))
                .toArray(String[]::new);
        return commands().eval(script, outputType, declaredKeys, arguments);
    }

    /** Calls {@code operation}, and repeats it for a few seconds while it fails with a {@link ClusterError}. */
    public <T> T retryOnClusterError(Supplier<T> operation) {
        for (Duration delay = Duration.ZERO; ; delay = delay.plus(CLUSTER_RETRY_BACKOFF)) {
            try {
                return operation.get();
            } catch (RedisException e) {
                disconnectIfSlotMoved(e);
                if (ClusterError.find(e).isEmpty() || delay.compareTo(CLUSTER_RETRY_TIMEOUT) >= 0) {
                    throw e;
                }
            }
            Sleeps.sleep(CLUSTER_RETRY_BACKOFF);
        }
    }

    public void disconnectIfSlotMoved(RuntimeException failure) {
        if (ClusterError.find(failure).equals(Optional.of(ClusterError.MOVED))) {
            disconnect();
        }
    }

    public RedisFuture<String> sendBatch(String script, byte[] batch) {
        return sendBatchAfter(CompletableFuture.completedFuture(null), script, batch);
    }

    /**
     * Returns immediately, and sends the batch on the current connection when {@code predecessor} has completed or failed.
     *
     * <p>Declares the probe key, as {@link #runScript} does. Uses EVAL, not EVALSHA: the script is small compared with a
     * batch, and each node has its own script cache, which a restart empties.
     */
    public RedisFuture<String> sendBatchAfter(CompletionStage<?> predecessor, String script, byte[] batch) {
        CommandArgs<String, String> arguments = new CommandArgs<>(StringCodec.UTF8)
                .add(script.getBytes(UTF_8))
                .add(1)
                .addKey(keys.writeProbeKey())
                .add(batch);
        AsyncCommand<String, String, String> command =
                new AsyncCommand<>(new Command<>(CommandType.EVAL, new StatusOutput<>(StringCodec.UTF8), arguments));
        // The callback may run on the client's event loop, which must not block in order to connect.
        StatefulRedisConnection<String, String> currentConnection = getConnection();
        var _ = predecessor.whenComplete((_, _) -> currentConnection.dispatch(command));
        return command;
    }

    /** Waits for the reply to {@link #sendBatch}. */
    public ApplyStatus awaitStatus(RedisFuture<String> reply) {
        return ApplyStatus.valueOf(awaitReply(reply));
    }

    /** Does not wait for the reply, so that the caller can pipeline commands. */
    public <T> RedisFuture<T> sendCommand(
            CommandType type, CommandOutput<String, String, T> output, CommandArgs<String, String> arguments) {
        return getConnection().async().dispatch(type, output, arguments);
    }

    public <T> T awaitReply(RedisFuture<T> reply) {
        return LettuceFutures.awaitOrCancel(reply, COMMAND_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Opens an additional connection, which is closed with this provider. */
    public StatefulRedisPubSubConnection<byte[], byte[]> connectPubSub() {
        return client.connectPubSub(ByteArrayCodec.INSTANCE, resolveUri());
    }

    /** Returns the fields of INFO's default sections, or none if the user may not run INFO. */
    public Map<String, String> readInfo() {
        return runIfPermitted(() -> commands().info()).stream()
                .flatMap(String::lines)
                .map(line -> line.split(":", 2))
                .filter(nameAndValue -> nameAndValue.length == 2)
                .collect(Collectors.toMap(field -> field[0], field -> field[1], (first, _) -> first));
    }

    /** Uses HELLO, which an ACL cannot deny, unlike INFO. */
    private static boolean isCluster(RedisCommands<String, String> commands) {
        CommandArgs<String, String> protocolVersion = new CommandArgs<>(StringCodec.UTF8).add(2);
        List<Object> properties = runIfPermitted(() -> commands.dispatch(
                        CommandType.HELLO, new NestedMultiOutput<>(StringCodec.UTF8), protocolVersion))
                .orElse(List.of());
        return Collections.indexOfSubList(properties, List.of("mode", "cluster")) >= 0;
    }

    /** Returns empty if an ACL denies the command, or if the server or its proxy does not support it. */
    private static <T> Optional<T> runIfPermitted(Supplier<T> command) {
        try {
            return Optional.of(command.get());
        } catch (RedisCommandExecutionException e) {
            String reply = String.valueOf(e.getMessage());
            if (reply.startsWith("NOPERM") || reply.startsWith("ERR")) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Closes the connection. The next use reconnects, which with Sentinel or a cluster resolves the current master. */
    public synchronized void disconnect() {
        if (connection != null) {
            connection.closeAsync().toCompletableFuture().join();
            connection = null;
        }
    }

    private synchronized StatefulRedisConnection<String, String> getConnection() {
        if (connection == null || !connection.isOpen()) {
            disconnect();
            connection = connect();
        }
        return connection;
    }

    private RedisURI resolveUri() {
        return settings.cluster()
                ? new SlotMasterResolver(settings, client, keys).resolveMaster()
                : RedisClientFactory.createUri(settings);
    }

    private StatefulRedisConnection<String, String> connect() {
        StatefulRedisConnection<String, String> newConnection = client.connect(StringCodec.UTF8, resolveUri());
        try {
            if (!settings.cluster() && isCluster(newConnection.sync())) {
                throw new FatalException("Redis at " + this + " is a Redis Cluster. Set redis.cluster to true in the"
                        + " pipeline file. Every key then begins with {" + keys.prefix() + "}:.");
            }
            return newConnection;
        } catch (RuntimeException e) {
            newConnection.close();
            throw e;
        }
    }

    @Override
    public void close() {
        client.shutdown(Duration.ZERO, CONNECT_TIMEOUT);
    }

    /** The address, without credentials. */
    @Override
    public String toString() {
        return settings.toString();
    }
}
