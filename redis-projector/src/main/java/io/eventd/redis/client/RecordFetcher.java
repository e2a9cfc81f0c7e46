package io.eventd.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.result.MetricRecord;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import io.eventd.redis.store.VersionCodec;
import io.lettuce.core.ScriptOutputType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reassembles records from their keys and their metadata, with one call of {@code read.lua}. */
record RecordFetcher(RedisConnectionProvider redis, RedisKeys keys) {
    private static final String SCRIPT = RedisConnectionProvider.loadScript("read.lua");

    /** The value of a key, and the hash field that holds its metadata. */
    private record StoredEntry(String field, String metadata, String value) {}

    private record ScriptReply(
            List<StoredEntry> entries, @Nullable Long watermark, Map<String, @Nullable String> dimensionsByField) {
        String getDimension(int generation) {
            return Objects.toString(dimensionsByField.get(RedisKeys.dimensionField(generation)), "");
        }
    }

    GroupSnapshot fetchGroups(String metric, ResultNamespace namespace, List<String> groups) {
        ScriptReply reply = runScript(
                metric,
                keys.versionsKey(metric, namespace),
                groups,
                groups.stream().map(group -> keys.resultKey(metric, namespace, group)));
        List<MetricRecord> records = reply.entries().stream()
                .map(stored -> namespace.equals(ResultNamespace.LATEST)
                        ? MetricRecord.parse(stored.value().getBytes(UTF_8))
                        : VersionCodec.decodeRecord(
                                metric,
                                namespace,
                                stored.field(),
                                stored.metadata(),
                                stored.value(),
                                reply::getDimension))
                .toList();
        Set<String> correctedGroups = reply.entries().stream()
                .filter(stored -> VersionCodec.isCorrection(namespace, stored.metadata()))
                .map(StoredEntry::field)
                .collect(Collectors.toSet());
        return new GroupSnapshot(records, correctedGroups, reply.watermark());
    }

    Optional<MetricRecord> fetchLatestResult(String metric) {
        ScriptReply reply = runScript(
                metric,
                keys.metadataKey(metric),
                List.of(RedisKeys.LATEST_RECORD_FIELD),
                Stream.of(keys.latestKey(metric)));
        return reply.entries().stream().findFirst().map(stored -> {
            MetricRecord record = MetricRecord.parse(stored.metadata().getBytes(UTF_8));
            return new MetricRecord(
                    metric,
                    record.dimension(),
                    record.dimensionValue(),
                    record.windowStart(),
                    record.windowEnd(),
                    record.closed(),
                    record.generation(),
                    record.events(),
                    stored.value());
        });
    }

    /** Reads each key with its field of {@code hash}, and omits the pairs of which either is missing. */
    private ScriptReply runScript(String metric, String hash, List<String> fields, Stream<String> valueKeys) {
        String[] scriptKeys = Stream.concat(
                        Stream.of(hash, keys.metricWatermarksKey(), keys.metadataKey(metric)), valueKeys)
                .toArray(String[]::new);
        String[] arguments = Stream.concat(Stream.of(metric, RedisKeys.DIMENSION_FIELD_PREFIX), fields.stream())
                .toArray(String[]::new);
        List<List<@Nullable String>> arrays =
                redis.commands().eval(SCRIPT, ScriptOutputType.MULTI, scriptKeys, arguments);

        List<StoredEntry> entries = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            String metadata = arrays.get(0).get(i);
            String value = arrays.get(1).get(i);
            if (metadata != null && value != null) {
                entries.add(new StoredEntry(fields.get(i), metadata, value));
            }
        }
        String watermark = arrays.get(2).getFirst();
        List<@Nullable String> dimensions = arrays.get(3);
        Map<String, @Nullable String> dimensionsByField = new HashMap<>();
        for (int i = 0; i < dimensions.size(); i += 2) {
            dimensionsByField.put(Objects.requireNonNull(dimensions.get(i)), dimensions.get(i + 1));
        }
        return new ScriptReply(entries, watermark == null ? null : Long.valueOf(watermark), dimensionsByField);
    }
}
