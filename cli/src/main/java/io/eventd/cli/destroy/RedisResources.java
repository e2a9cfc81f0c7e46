package io.eventd.cli.destroy;

import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.redis.store.ClusterError;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.lettuce.core.RedisException;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanIterator;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** A pipeline's keys. They are scanned one page at a time, so neither Redis nor this process holds all their names. */
public final class RedisResources implements OwnedResources, AutoCloseable {
    private static final int PAGE_SIZE = 1000;

    private final RedisKeys keys;
    private final RedisConnectionProvider redis;

    public RedisResources(Pipeline pipeline) {
        keys = RedisKeys.of(pipeline);
        redis = new RedisConnectionProvider(pipeline);
    }

    @Override
    public List<String> describeResources() {
        Map<String, Long> countsByPattern = runCommands(() -> scanKeys()
                .collect(Collectors.groupingBy(
                        key -> key.replaceFirst("(?s)^([^:]*:[^:]*:).*", "$1*"), TreeMap::new, Collectors.counting())));
        return countsByPattern.entrySet().stream()
                .map(count -> "keys   " + count.getKey() + " (" + DisplayFormats.formatNumber(count.getValue()) + ")")
                .toList();
    }

    @Override
    public Optional<String> readHeartbeat() {
        return Optional.ofNullable(runCommands(() -> redis.commands().get(keys.statusKey())));
    }

    @Override
    public void deleteResources() {
        runCommands(() -> {
            // Readers must not take the results for complete while they are being deleted.
            redis.commands().unlink(keys.watermarkKey(), keys.metricWatermarksKey());
            scanKeys()
                    .gather(Gatherers.windowFixed(PAGE_SIZE))
                    .forEach(page -> redis.commands().unlink(page.toArray(String[]::new)));
            return true;
        });
    }

    /**
     * A pipeline's name has no glob character. An application's keys may share its prefix. SCAN covers one cluster
     * node, so the stream ends with a command that fails unless that node still has the whole slot.
     */
    private Stream<String> scanKeys() {
        RedisCommands<String, String> commands = redis.commands();
        Stream<String> scannedKeys =
                ScanIterator.scan(
                        commands, ScanArgs.Builder.matches(keys.prefix() + ":*").limit(PAGE_SIZE))
                        .stream();
        Stream<String> probeKey = Stream.of(keys.writeProbeKey()).filter(key -> commands.exists(key) > 0);
        return Stream.concat(scannedKeys, probeKey).filter(keys::isOwnKey);
    }

    private <T> T runCommands(Supplier<T> commands) {
        try {
            return redis.retryOnClusterError(commands);
        } catch (RedisException e) {
            throw new FatalException("Cannot list or delete the keys in Redis at " + redis + ": "
                    + ClusterError.describeFailure(e) + "\nCheck redis.uri, and run this command again.");
        }
    }

    @Override
    public void close() {
        redis.close();
    }
}
