package io.eventd.redis.client;

import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import io.lettuce.core.ScriptOutputType;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How expiry affects the results of a namespace.
 *
 * @param minTtl no result expires within this time; zero if the group index may already list an expired one
 * @param resultCount excludes the expired results; empty if only a scan can count them
 */
public record NamespaceExpiry(Duration minTtl, OptionalLong resultCount) {
    /** Bounds the time for which one call blocks Redis. */
    static final int MAX_NAMESPACES_PER_CALL = 100;

    private static final String SCRIPT = RedisConnectionProvider.loadScript("read-expiries.lua");

    static List<NamespaceExpiry> read(
            RedisConnectionProvider redis, RedisKeys keys, String metric, List<ResultNamespace> namespaces) {
        List<Long> reply = redis.runScript(
                SCRIPT,
                ScriptOutputType.MULTI,
                List.of(keys.groupExpiriesKey(metric)),
                Stream.concat(
                                Stream.of(
                                        keys.groupIndexKeyPrefix(metric),
                                        keys.resultKeyPrefix(metric),
                                        keys.versionsKeyPrefix(metric),
                                        RedisKeys.MIN_EXPIRY_FIELD),
                                namespaces.stream().map(ResultNamespace::toString))
                        .toArray(String[]::new));
        return IntStream.range(0, namespaces.size())
                .mapToObj(index -> {
                    long count = reply.get(2 * index + 1);
                    return new NamespaceExpiry(
                            Duration.ofMillis(reply.get(2 * index)),
                            count < 0 ? OptionalLong.empty() : OptionalLong.of(count));
                })
                .toList();
    }
}
