package io.eventd.redis.client;

import io.eventd.core.RetriableException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.result.MetricRecord;
import io.eventd.redis.store.ClusterError;
import io.eventd.redis.store.RedisChannels;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import io.eventd.redis.store.StatusReport;
import io.eventd.redis.store.StoredOffsets;
import io.eventd.redis.store.WriteErrors;
import io.lettuce.core.Limit;
import io.lettuce.core.Range;
import io.lettuce.core.Range.Boundary;
import io.lettuce.core.RedisException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads a pipeline's results from Redis through the indexes. Thread-safe. A payload is always read from the result's
 * own key. If Redis is unreachable, a call throws a {@link RetriableException}, and the next call reconnects.
 */
@SuppressWarnings("deprecation") // The ZRANGE options that replace ZRANGEBYSCORE and ZRANGEBYLEX require Redis 6.2.
public final class ResultReader implements AutoCloseable {
    /** The number of groups that one call may name. */
    public static final int MAX_GROUPS = 1000;

    private static final int PAGE_SIZE = MAX_GROUPS;

    private final Pipeline pipeline;
    private final RedisConnectionProvider redis;
    private final RedisKeys keys;
    private final RedisChannels channels;
    private final RecordFetcher fetcher;

    private ResultReader(Pipeline pipeline) {
        this.pipeline = pipeline;
        redis = new RedisConnectionProvider(pipeline);
        keys = RedisKeys.of(pipeline);
        channels = RedisChannels.of(pipeline);
        fetcher = new RecordFetcher(redis, keys);
    }

    /** Does not connect yet, so that a service can start while Redis is unreachable. */
    public static ResultReader connectOnUse(Pipeline pipeline) {
        return new ResultReader(pipeline);
    }

    /** Connects, and fails if Redis is unreachable or holds another format version. */
    public static ResultReader open(Pipeline pipeline) {
        ResultReader reader = new ResultReader(pipeline);
        try {
            reader.readStoredOffsets();
            return reader;
        } catch (RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    /** Returns up to {@code limit} window starts in the inclusive range, oldest first. */
    public List<Long> listWindowStarts(String metric, long from, long through, int limit) {
        return queryWindowStarts(() -> redis.commands()
                .zrangebyscore(keys.windowIndexKey(metric), Range.create(from, through), Limit.from(limit)));
    }

    /** Returns up to {@code limit} window starts, newest first. */
    public List<Long> listNewestWindowStarts(String metric, int limit) {
        return listNewestWindowStarts(metric, Long.MIN_VALUE, Long.MAX_VALUE, limit);
    }

    /** Returns up to {@code limit} window starts in the inclusive range, newest first. */
    public List<Long> listNewestWindowStarts(String metric, long from, long through, int limit) {
        return queryWindowStarts(() -> redis.commands()
                .zrevrangebyscore(keys.windowIndexKey(metric), Range.create(from, through), Limit.from(limit)));
    }

    /** Returns the number of stored windows that start in the inclusive range. */
    public long countWindows(String metric, long from, long through) {
        return execute(() -> redis.commands().zcount(keys.windowIndexKey(metric), Range.create(from, through)));
    }

    /** Returns true if Redis has had a result of this metric, even one that has expired or been retracted since. */
    public boolean hasPublished(String metric) {
        return execute(() -> redis.commands().hkeys(keys.metadataKey(metric))).stream()
                .anyMatch(field -> field.startsWith(RedisKeys.DIMENSION_FIELD_PREFIX));
    }

    /**
     * Returns a page of the group index, which may include expired results.
     *
     * @param after the last group of the previous page, or null for the first page
     */
    public List<String> listGroups(String metric, ResultNamespace namespace, @Nullable String after, int limit) {
        Range<String> range =
                Range.from(after == null ? Boundary.unbounded() : Boundary.excluding(after), Boundary.unbounded());
        return execute(
                () -> redis.commands().zrangebylex(keys.groupIndexKey(metric, namespace), range, Limit.from(limit)));
    }

    /** Visits every result of {@code namespaces}, and returns the visitor. A retry calls both suppliers again. */
    public <V extends ResultScanner.Visitor> V scanResults(
            String metric, Supplier<Stream<ResultNamespace>> namespaces, Supplier<V> visitorFactory) {
        return execute(() -> {
            V visitor = visitorFactory.get();
            new ResultScanner(redis, keys, metric, visitor).scanNamespaces(namespaces.get());
            return visitor;
        });
    }

    /** Returns the size of the group index, which may include expired results. */
    public long countGroups(String metric, ResultNamespace namespace) {
        return execute(() -> redis.commands().zcard(keys.groupIndexKey(metric, namespace)));
    }

    /** Returns an element for each of {@code namespaces}, in their order. */
    public List<NamespaceExpiry> readExpiries(String metric, List<ResultNamespace> namespaces) {
        return namespaces.stream()
                .gather(Gatherers.windowFixed(NamespaceExpiry.MAX_NAMESPACES_PER_CALL))
                .flatMap(batch -> execute(() -> NamespaceExpiry.read(redis, keys, metric, batch)).stream())
                .toList();
    }

    /**
     * Returns a page of results in lexicographic order of their groups. Only the last page has fewer than {@code
     * limit}.
     *
     * @param after the last {@code dimensionValue} of the previous page, or null for the first page
     */
    public List<MetricRecord> readResults(String metric, ResultNamespace namespace, @Nullable String after, int limit) {
        List<MetricRecord> page = new ArrayList<>();
        for (String lastGroup = after; page.size() < limit; ) {
            List<String> groups = listGroups(metric, namespace, lastGroup, Math.min(PAGE_SIZE, limit - page.size()));
            if (groups.isEmpty()) {
                break;
            }
            page.addAll(execute(() -> fetchRecords(metric, namespace, groups)));
            lastGroup = groups.getLast();
        }
        return page;
    }

    /** Returns the existing results of at most {@link #MAX_GROUPS} {@code groups}, in the given order. */
    public List<MetricRecord> readResults(String metric, ResultNamespace namespace, List<String> groups) {
        return groups.isEmpty() ? List.of() : execute(() -> fetchRecords(metric, namespace, groups));
    }

    /** Reads from 1 to {@link #MAX_GROUPS} groups and the metric's watermark atomically, in one round trip. */
    public GroupSnapshot readSnapshot(String metric, ResultNamespace namespace, List<String> groups) {
        return execute(() -> fetcher.fetchGroups(metric, namespace, groups));
    }

    /** Returns the time as of which Redis holds a trailing metric, or empty while it is withheld. */
    public Optional<Long> readAsOfTime(String metric) {
        return Optional.ofNullable(execute(() -> redis.commands().hget(keys.metricWatermarksKey(), metric)))
                .map(Long::valueOf);
    }

    /** Visits every result of a namespace, with one page in memory at a time. */
    public void forEachResult(String metric, ResultNamespace namespace, Consumer<MetricRecord> action) {
        List<MetricRecord> page = readResults(metric, namespace, null, PAGE_SIZE);
        page.forEach(action);
        while (page.size() == PAGE_SIZE) {
            page = readResults(metric, namespace, page.get(PAGE_SIZE - 1).dimensionValue(), PAGE_SIZE);
            page.forEach(action);
        }
    }

    /**
     * Visits the results of every window, oldest first, and then the running totals and trailing results. Skips
     * {@link ResultNamespace#LATEST}.
     */
    public void forEachResult(String metric, Consumer<MetricRecord> action) {
        List<Long> starts = listWindowStarts(metric, Long.MIN_VALUE, Long.MAX_VALUE, PAGE_SIZE);
        while (!starts.isEmpty()) {
            starts.forEach(start -> forEachResult(metric, ResultNamespace.ofWindow(start), action));
            starts = listWindowStarts(metric, starts.getLast() + 1, Long.MAX_VALUE, PAGE_SIZE);
        }
        forEachResult(metric, ResultNamespace.TOTAL, action);
        forEachResult(metric, ResultNamespace.CURRENT, action);
    }

    /** Returns the record whose payload is in {@link RedisKeys#latestKey}. */
    public Optional<MetricRecord> readLatestResult(String metric) {
        return execute(() -> fetcher.fetchLatestResult(metric));
    }

    /** Returns {@code closed-through}: Redis holds every window that ends at or before it. */
    public OptionalLong readWatermark() {
        String time = execute(() -> redis.commands().get(keys.watermarkKey()));
        return time == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(time));
    }

    /**
     * Returns the {@code closed-through} of one metric, which no other metric holds back. It is that of the pipeline
     * while the last checkpoint is one that eventd 0.1 wrote.
     */
    public OptionalLong readWatermark(String metric) {
        Map<String, String> watermarks = execute(() -> redis.commands().hgetall(keys.metricWatermarksKey()));
        if (watermarks.isEmpty()) {
            return readWatermark();
        }
        String time = watermarks.get(metric);
        return time == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(time));
    }

    /**
     * Returns, for each partition of the result topics, the offset before which every record is in Redis. It advances
     * past transaction markers, so it reaches the end offset. A partition that no projector has started is absent.
     */
    public Map<TopicPartition, Long> readAppliedOffsets() {
        return readStoredOffsets().getAppliedOffsets();
    }

    /** Returns the time at which a projector last started to rebuild Redis after data loss. */
    public Optional<Long> readLastRebuildTime() {
        return readStoredOffsets().findLong(StoredOffsets.REBUILT_AT_FIELD);
    }

    /** Returns when Redis last held every result of a committed checkpoint, or empty if it has not since it was empty. */
    public Optional<Instant> readCaughtUpTime() {
        return readStoredOffsets().findLong(StoredOffsets.CAUGHT_UP_AT_FIELD).map(Instant::ofEpochSecond);
    }

    public ProjectionPhase readProjectionPhase() {
        return ProjectionPhase.of(readStoredOffsets());
    }

    public Optional<StatusReport> readStatusReport() {
        return Optional.ofNullable(execute(() -> redis.commands().get(keys.statusKey())))
                .map(StatusReport::parse);
    }

    /** Passes all later changes, including those of a rebuild, to {@code action} on a Lettuce thread. */
    public Subscription subscribe(Consumer<ChangeNotification> action) {
        return execute(() -> new Subscription(
                new RedisConnectionProvider(pipeline), channels.changesChannel(), this::readChangeSequence, action));
    }

    /** Returns the error message, with its remedy, if the projector has detected an eviction. */
    public Optional<String> readEvictionError() {
        return readStoredOffsets().findEvictionError();
    }

    /**
     * Returns an error message if the projector cannot keep Redis complete: Redis rejects writes, or {@code
     * closed-through} is withheld.
     *
     * @param isProjectorUser false if this reader's user may lack the projector's permission to write
     */
    public Optional<String> findProjectionError(boolean isProjectorUser) {
        return execute(() -> WriteErrors.findWriteError(redis, keys, isProjectorUser))
                .or(() -> readStoredOffsets().findWatermarkError());
    }

    @Override
    public void close() {
        redis.close();
    }

    private long readChangeSequence() {
        return readStoredOffsets().findLong(StoredOffsets.CHANGE_SEQUENCE_FIELD).orElse(0L);
    }

    private StoredOffsets readStoredOffsets() {
        return execute(() -> StoredOffsets.read(redis, keys));
    }

    private List<MetricRecord> fetchRecords(String metric, ResultNamespace namespace, List<String> groups) {
        return fetcher.fetchGroups(metric, namespace, groups).results();
    }

    private List<Long> queryWindowStarts(Supplier<List<String>> command) {
        return execute(command).stream().map(Long::valueOf).toList();
    }

    private <T> T execute(Supplier<T> command) {
        try {
            return redis.retryOnClusterError(command);
        } catch (RedisException e) {
            redis.disconnect();
            throw new RetriableException(
                    "Cannot read from Redis at " + redis + " (" + ClusterError.describeFailure(e)
                            + "). Check that it is running, and redis.uri in the pipeline file.",
                    e);
        }
    }
}
