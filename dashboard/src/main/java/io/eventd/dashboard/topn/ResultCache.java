package io.eventd.dashboard.topn;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.redis.client.ChangeNotification;
import io.eventd.redis.client.NamespaceExpiry;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.client.ResultScanner;
import io.eventd.redis.store.ResultNamespace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a packed copy of recently scanned namespaces, which serves any sort order and page. {@link ChangeNotification}s keep a
 * copy current until one of its results can expire. Thread-safe.
 */
final class ResultCache {
    /** Bounds the effect of a deletion that has no notification, such as an eviction. */
    private static final Duration MAX_AGE = Duration.ofMinutes(1);

    private record Key(String metric, ResultNamespace namespace) {}

    /** Collects the notifications that arrive during a scan, which are applied to its copies afterwards. */
    private static final class Scan {
        private final String metric;
        private final Map<Key, List<ChangeNotification>> notifications = new HashMap<>();

        Scan(String metric) {
            this.metric = metric;
        }

        void addNotification(Key key, ChangeNotification notification) {
            if (key.metric().equals(metric)) {
                notifications.computeIfAbsent(key, _ -> new ArrayList<>()).add(notification);
            }
        }
    }

    private final ResultReader redis;
    private final long maxBytes;

    /** In least-recently-used order. */
    private final SequencedMap<Key, NamespaceCopy> copies = new LinkedHashMap<>();

    private final Set<Scan> runningScans = new HashSet<>();
    private long cachedBytes;

    ResultCache(ResultReader redis, long maxBytes) {
        this.redis = redis;
        this.maxBytes = maxBytes;
    }

    synchronized void applyNotification(ChangeNotification notification) {
        Key key = new Key(notification.metric(), notification.namespace());
        updateCopy(key, notification);
        runningScans.forEach(scan -> scan.addNotification(key, notification));
        evictExcessCopies();
    }

    /**
     * Like {@link ResultReader#scanResults}, but the visitor receives no expired group, and the results in any order. Every
     * earlier notification must have been applied.
     */
    <V extends ResultScanner.Visitor> V scanResults(
            String metric, Supplier<Stream<ResultNamespace>> namespaces, Supplier<V> visitorFactory) {
        Scan scan = startScan(metric);
        try {
            Map<ResultNamespace, byte[]> hits = new HashMap<>();
            CopyingVisitor<V> copier = redis.scanResults(
                    metric,
                    () -> namespaces
                            .get()
                            .filter(namespace ->
                                    hits.computeIfAbsent(namespace, _ -> findResults(new Key(metric, namespace)))
                                            == null),
                    () -> new CopyingVisitor<>(visitorFactory.get(), maxBytes / 2));
            storeCopies(scan, metric, copier.finishCopies());
            hits.forEach((namespace, results) -> NamespaceCopy.forEachResult(
                    results, (group, value) -> visitResult(copier.delegate, namespace, group, value)));
            return copier.delegate;
        } finally {
            finishScan(scan);
        }
    }

    private void storeCopies(Scan scan, String metric, Map<ResultNamespace, byte[]> scanned) {
        long startNanos = System.nanoTime();
        List<ResultNamespace> namespaces = List.copyOf(scanned.keySet());
        List<NamespaceExpiry> expiries = redis.readExpiries(metric, namespaces);
        for (int i = 0; i < namespaces.size(); i++) {
            Duration lifetime = Stream.of(expiries.get(i).minTtl(), MAX_AGE)
                    .min(Comparator.naturalOrder())
                    .orElseThrow();
            putCopy(
                    scan,
                    new Key(metric, namespaces.get(i)),
                    new NamespaceCopy(
                            Objects.requireNonNull(scanned.get(namespaces.get(i))), startNanos + lifetime.toNanos()));
        }
    }

    private synchronized Scan startScan(String metric) {
        Scan scan = new Scan(metric);
        runningScans.add(scan);
        return scan;
    }

    private synchronized void finishScan(Scan scan) {
        runningScans.remove(scan);
    }

    private synchronized byte @Nullable [] findResults(Key key) {
        NamespaceCopy copy = removeCopy(key);
        if (copy == null || copy.hasExpired()) {
            return null;
        }
        byte[] results = copy.mergeChanges();
        addCopy(key, copy);
        return results;
    }

    private synchronized void putCopy(Scan scan, Key key, NamespaceCopy copy) {
        removeCopy(key);
        addCopy(key, copy);
        scan.notifications.getOrDefault(key, List.of()).forEach(notification -> updateCopy(key, notification));
        evictExcessCopies();
    }

    private void updateCopy(Key key, ChangeNotification notification) {
        NamespaceCopy copy = copies.get(key);
        // A notification has only the payload, whereas a value of the latest results is the whole record.
        if (copy == null || copy.hasExpired() || key.namespace().equals(ResultNamespace.LATEST)) {
            removeCopy(key);
            return;
        }
        cachedBytes -= copy.estimateBytes();
        copy.addChanges(notification.changes());
        cachedBytes += copy.estimateBytes();
    }

    private void addCopy(Key key, NamespaceCopy copy) {
        copies.put(key, copy);
        cachedBytes += copy.estimateBytes();
    }

    private @Nullable NamespaceCopy removeCopy(Key key) {
        NamespaceCopy removed = copies.remove(key);
        if (removed != null) {
            cachedBytes -= removed.estimateBytes();
        }
        return removed;
    }

    private void evictExcessCopies() {
        while (cachedBytes > maxBytes) {
            removeCopy(copies.firstEntry().getKey());
        }
    }

    private static void visitResult(
            ResultScanner.Visitor visitor, ResultNamespace namespace, byte[] group, byte[] value) {
        if (visitor.visitGroup(namespace, group)) {
            visitor.visitValue(namespace, group, value);
        }
    }

    /** Reads every value. It copies whole namespaces until {@code remainingBytes} are used up. */
    private static final class CopyingVisitor<V extends ResultScanner.Visitor> implements ResultScanner.Visitor {
        private final V delegate;
        private final Map<ResultNamespace, byte[]> copies = new HashMap<>();
        private final ByteWriter currentCopy = new ByteWriter();
        private @Nullable ResultNamespace currentNamespace;
        private long remainingBytes;

        CopyingVisitor(V delegate, long maxBytes) {
            this.delegate = delegate;
            remainingBytes = maxBytes;
        }

        @Override
        public boolean visitGroup(ResultNamespace namespace, byte[] group) {
            return true;
        }

        @Override
        public void visitValue(ResultNamespace namespace, byte[] group, byte[] value) {
            if (!namespace.equals(currentNamespace)) {
                finishNamespace();
                currentNamespace = namespace;
            }
            if (currentCopy.size() <= remainingBytes) {
                NamespaceCopy.writeResult(currentCopy, group, value);
            }
            visitResult(delegate, namespace, group, value);
        }

        Map<ResultNamespace, byte[]> finishCopies() {
            finishNamespace();
            return copies;
        }

        private void finishNamespace() {
            if (currentNamespace != null && currentCopy.size() <= remainingBytes) {
                copies.put(currentNamespace, currentCopy.toByteArray());
                remainingBytes -= NamespaceCopy.OVERHEAD_BYTES + currentCopy.size();
            }
            currentCopy.clear();
        }
    }
}
