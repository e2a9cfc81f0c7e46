package io.eventd.dashboard.topn;

import io.eventd.redis.client.ResultReader;
import io.eventd.redis.client.ResultScanner;
import io.eventd.redis.client.Subscription;
import io.eventd.redis.store.ResultNamespace;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Serves top-N queries and scans. Few results are read from Redis; more use a {@link TopNCache} and the {@link ResultCache},
 * which are released when idle, or when they may have missed a change.
 */
public final class TopNService implements AutoCloseable {
    public static final int MAX_TOP_N = 100;

    private static final int MAX_UNCACHED_GROUPS = 500;
    private static final int MAX_UNCACHED_NAMESPACES = 10;
    private static final long MAX_RESULT_CACHE_BYTES =
            Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 8);
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(10);

    private record CacheKey(String metric, String valueName, ZoneId zone) {}

    /** The {@code resultCache} is valid only with the {@code subscription} that updates it. */
    private record SubscribedCache(Subscription subscription, ResultCache resultCache) {}

    private final ResultReader redis;
    private final Map<CacheKey, TopNCache> caches = new ConcurrentHashMap<>();
    private @Nullable SubscribedCache subscribed;

    private long lastUsedNanos;

    public TopNService(ResultReader redis) {
        this.redis = redis;
    }

    /** Returns the {@code limit} groups with the highest value {@code valueName}. A timestamp without an offset is in {@code zone}. */
    public List<String> getTopGroups(
            String metric, ResultNamespace namespace, String valueName, ZoneId zone, int limit) {
        if (redis.countGroups(metric, namespace) > MAX_UNCACHED_GROUPS) {
            return getOrCreateCache(new CacheKey(metric, valueName, zone)).getTopGroups(namespace, limit);
        }
        SortOrder order = SortOrder.ofHighestValue(valueName, zone);
        return redis
                .scanResults(metric, () -> Stream.of(namespace), () -> new RowSelector(order, false, null, null, limit))
                .listEntries(0)
                .stream()
                .map(TopNEntry::decodeGroup)
                .toList();
    }

    /** Has the contract of {@link ResultCache#scanResults}, and includes every change before this call. */
    public <V extends ResultScanner.Visitor> V scanResults(
            String metric, Supplier<Stream<ResultNamespace>> namespaces, Supplier<V> visitorFactory) {
        List<ResultNamespace> firstNamespaces =
                namespaces.get().limit(MAX_UNCACHED_NAMESPACES + 1).toList();
        boolean isSmall = firstNamespaces.size() <= MAX_UNCACHED_NAMESPACES
                && firstNamespaces.stream()
                                .mapToLong(namespace -> redis.countGroups(metric, namespace))
                                .sum()
                        <= MAX_UNCACHED_GROUPS;
        ResultCache cache = isSmall ? new ResultCache(redis, 0) : awaitResultCache();
        return cache.scanResults(metric, namespaces, visitorFactory);
    }

    /** Returns once every earlier notification has been applied. */
    private synchronized ResultCache awaitResultCache() {
        lastUsedNanos = System.nanoTime();
        if (subscribed == null || !subscribed.subscription().awaitCaughtUp()) {
            close();
            ResultCache resultCache = new ResultCache(redis, MAX_RESULT_CACHE_BYTES);
            Subscription subscription = redis.subscribe(notification -> {
                // First, because a TopNCache that has received the notification may then scan the result cache.
                resultCache.applyNotification(notification);
                caches.values().forEach(subscriber -> subscriber.applyNotification(notification));
            });
            subscribed = new SubscribedCache(subscription, resultCache);
        }
        return subscribed.resultCache();
    }

    private synchronized TopNCache getOrCreateCache(CacheKey key) {
        ResultCache resultCache = awaitResultCache();
        TopNCache cache = caches.get(key);
        if (cache == null) {
            cache = new TopNCache(redis, resultCache, key.metric(), key.valueName(), key.zone());
            caches.put(key, cache);
            cache.start();
        }
        return cache;
    }

    public synchronized void releaseIfIdle() {
        if (System.nanoTime() - lastUsedNanos > IDLE_TIMEOUT.toNanos()) {
            close();
        }
    }

    @Override
    public synchronized void close() {
        caches.clear();
        if (subscribed != null) {
            subscribed.subscription().close();
            subscribed = null;
        }
    }
}
