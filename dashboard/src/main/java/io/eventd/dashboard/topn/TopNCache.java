package io.eventd.dashboard.topn;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.result.MetricRecord;
import io.eventd.redis.client.ChangeNotification;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.ResultNamespace;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Caches the top groups of one metric by one value, updated from {@link ChangeNotification}s. A window that starts
 * after the subscription is built from notifications alone; any other namespace is scanned once.
 *
 * <p>A read never overwrites a later notification: the top groups are verified under the lock that notifications also
 * take, and the notifications that arrive during a scan are applied after it.
 */
final class TopNCache {
    private static final int CAPACITY = 3 * TopNService.MAX_TOP_N;
    private static final int MAX_ENTRIES = 64;

    private final ResultReader redis;
    private final ResultCache resultCache;
    private final String metric;
    private final SortOrder order;
    private final SortKeyReader keyReader;

    /** Held during a scan, so that concurrent requests for the same namespace do not repeat it. */
    private final Object scanLock = new Object();

    /** In least-recently-used order. */
    private final SequencedMap<ResultNamespace, GroupRanking> rankings = new LinkedHashMap<>();

    /** No notification has been missed for windows that start after this time. */
    private long subscribedAfter = Long.MAX_VALUE;

    private @Nullable Scan runningScan;

    /** @param changedPayloads by group, the last payload since the scan started, or null for a retraction */
    private record Scan(ResultNamespace namespace, Map<String, @Nullable String> changedPayloads) {}

    TopNCache(ResultReader redis, ResultCache resultCache, String metric, String valueName, ZoneId zone) {
        this.redis = redis;
        this.resultCache = resultCache;
        this.metric = metric;
        order = SortOrder.ofHighestValue(valueName, zone);
        keyReader = new SortKeyReader(valueName, zone);
    }

    /** Call it once notifications are delivered to {@link #applyNotification}. */
    synchronized void start() {
        subscribedAfter =
                redis.listNewestWindowStarts(metric, 1).stream().findFirst().orElse(Long.MIN_VALUE);
    }

    synchronized void applyNotification(ChangeNotification notification) {
        if (!notification.metric().equals(metric)) {
            return;
        }
        ResultNamespace namespace = notification.namespace();
        Long start = namespace.windowStart();
        if (start != null && start > subscribedAfter && !rankings.containsKey(namespace)) {
            addRanking(namespace, new GroupRanking(CAPACITY));
        }
        GroupRanking ranking = rankings.get(namespace);
        for (ChangeNotification.Change change : notification.changes()) {
            if (ranking != null) {
                applyChange(ranking, namespace, change.group(), change.payload());
            }
            if (runningScan != null && runningScan.namespace().equals(namespace)) {
                runningScan.changedPayloads().put(change.group(), change.payload());
            }
        }
    }

    List<String> getTopGroups(ResultNamespace namespace, int limit) {
        return readCached(namespace, limit).orElseGet(() -> {
            synchronized (scanLock) {
                return readCached(namespace, limit).orElseGet(() -> scanNamespace(namespace, limit));
            }
        });
    }

    /** Returns empty if {@code namespace} must be scanned. */
    private synchronized Optional<List<String>> readCached(ResultNamespace namespace, int limit) {
        GroupRanking ranking = rankings.get(namespace);
        if (ranking == null) {
            return Optional.empty();
        }
        rankings.putLast(namespace, ranking);
        List<String> topGroups = readVerified(ranking, namespace, limit);
        return !topGroups.isEmpty() && ranking.hasCompleteTop(limit) ? Optional.of(topGroups) : Optional.empty();
    }

    /** Reads the top groups until Redis agrees with the ranking, since keys expire without a notification. */
    private List<String> readVerified(GroupRanking ranking, ResultNamespace namespace, int limit) {
        Set<String> verified = new HashSet<>();
        while (true) {
            List<String> topGroups = ranking.getTopGroups(limit);
            List<String> unverified = topGroups.stream()
                    .filter(group -> !verified.contains(group))
                    .toList();
            if (unverified.isEmpty()) {
                return topGroups;
            }
            List<MetricRecord> found = redis.readResults(metric, namespace, unverified);
            unverified.forEach(ranking::remove);
            for (MetricRecord record : found) {
                verified.add(record.dimensionValue());
                applyChange(ranking, namespace, record.dimensionValue(), record.payload());
            }
        }
    }

    private List<String> scanNamespace(ResultNamespace namespace, int limit) {
        Scan scan = new Scan(namespace, new HashMap<>());
        setRunningScan(scan);
        try {
            // The extra entry is evicted, which tells the ranking that there are more groups.
            RowSelector selector = resultCache.scanResults(
                    metric, () -> Stream.of(namespace), () -> new RowSelector(order, false, null, null, CAPACITY + 1));
            return completeScan(scan, selector.listEntries(0), limit);
        } finally {
            setRunningScan(null);
        }
    }

    private synchronized void setRunningScan(@Nullable Scan scan) {
        runningScan = scan;
    }

    private synchronized List<String> completeScan(Scan scan, List<TopNEntry> entries, int limit) {
        GroupRanking ranking = new GroupRanking(CAPACITY);
        entries.forEach(ranking::put);
        scan.changedPayloads().forEach((group, payload) -> applyChange(ranking, scan.namespace(), group, payload));
        addRanking(scan.namespace(), ranking);
        // If most of the top groups have dropped during the scan, its own order is the best that is known.
        return ranking.hasCompleteTop(limit)
                ? ranking.getTopGroups(limit)
                : entries.stream().limit(limit).map(TopNEntry::decodeGroup).toList();
    }

    private void addRanking(ResultNamespace namespace, GroupRanking ranking) {
        rankings.putLast(namespace, ranking);
        if (rankings.size() > MAX_ENTRIES) {
            Long start = rankings.pollFirstEntry().getKey().windowStart();
            subscribedAfter = start == null ? subscribedAfter : Math.max(subscribedAfter, start);
        }
    }

    private void applyChange(GroupRanking ranking, ResultNamespace namespace, String group, @Nullable String payload) {
        if (payload == null) {
            ranking.remove(group);
        } else {
            ranking.put(TopNEntry.of(
                    namespace,
                    group.getBytes(UTF_8),
                    keyReader.readPayloadKey(payload.getBytes(UTF_8)),
                    order.direction()));
        }
    }
}
