package io.eventd.engine.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.result.ResultHeaders;
import io.eventd.core.result.RetentionPolicy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the Kafka headers of output records. The outbox stores no headers: they follow from a record's type, its
 * checkpoint, and the running definition of its metric, also for a record that is replayed after an upgrade.
 *
 * <p>Consecutive records nearly always have the same headers, and then share one list.
 *
 * @param <H> the Kafka client's header type
 */
public final class OutputHeaders<H> {
    private final Map<String, MetricVersion> versionByMetric = new HashMap<>();
    private final Map<String, Integer> maxGenerationByMetric;
    private final BiFunction<String, byte[], H> headerFactory;

    private List<H> cachedHeaders = List.of();
    private @Nullable OutputRecordType cachedType;
    private long cachedCheckpointId;

    /** The metric name and the colon that start the key of a result, or empty for other records. */
    private byte[] cachedKeyPrefix = {};

    public OutputHeaders(DefinitionHistory definitions, BiFunction<String, byte[], H> headerFactory) {
        this.headerFactory = headerFactory;
        maxGenerationByMetric = definitions.generations();
        for (MetricVersion version : definitions.currentEpoch().metricVersions()) {
            versionByMetric.put(version.metric().name(), version);
        }
    }

    public List<H> getHeaders(OutputRecord record, long checkpointId) {
        if (record.type() != cachedType || checkpointId != cachedCheckpointId || !hasCachedKeyPrefix(record.key())) {
            updateCache(record, checkpointId);
        }
        return cachedHeaders;
    }

    private boolean hasCachedKeyPrefix(byte[] key) {
        int length = cachedKeyPrefix.length;
        return key.length >= length && Arrays.equals(key, 0, length, cachedKeyPrefix, 0, length);
    }

    private void updateCache(OutputRecord record, long checkpointId) {
        List<H> headers = new ArrayList<>();
        headers.add(headerFactory.apply(
                CommitMarker.CHECKPOINT_HEADER, Long.toString(checkpointId).getBytes(UTF_8)));
        String keyPrefix = "";
        if (record.topic().containsResults()) {
            String key = new String(record.key(), UTF_8);
            String metricName = key.substring(0, key.indexOf(':'));
            keyPrefix = metricName + ":";
            MetricVersion version = versionByMetric.get(metricName);
            // The retractions of a removed metric must follow all its results, in whichever epoch they leave the
            // outbox.
            int windowGeneration = version == null
                    ? maxGenerationByMetric.getOrDefault(metricName, 0)
                    : selectWindowGeneration(version, record.type());
            ResultHeaders.encode(
                            version == null ? null : RetentionPolicy.of(version.metric()),
                            record.type().isCorrection(),
                            windowGeneration)
                    .forEach((name, value) -> headers.add(headerFactory.apply(name, value)));
        }
        cachedHeaders = List.copyOf(headers);
        cachedType = record.type();
        cachedCheckpointId = checkpointId;
        cachedKeyPrefix = keyPrefix.getBytes(UTF_8);
    }

    /**
     * The retraction of an obsolete result precedes all results of the current windows. It also leaves the obsolete result as the
     * latest until one of those replaces it, unless the metric no longer has windows, or the result is a running total, whose
     * key would never expire.
     */
    private static int selectWindowGeneration(MetricVersion version, OutputRecordType type) {
        boolean hasBounds = version.metric().window().hasBounds();
        int current = version.windowGeneration();
        if (type == OutputRecordType.OBSOLETE_WINDOW_RETRACTION
                || type == OutputRecordType.OBSOLETE_WINDOW_CORRECTION) {
            return hasBounds ? ResultHeaders.LOWEST_WINDOW_GENERATION : current - 1;
        }
        return hasBounds && type == OutputRecordType.TOTAL ? current - 1 : current;
    }
}
