package io.eventd.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.FatalException;
import io.eventd.core.VersionedJson;
import io.eventd.core.config.Pipeline;
import io.eventd.core.plugin.Model;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import tools.jackson.databind.json.JsonMapper;

/**
 * Stores every model file that a job of the pipeline has used, by digest. TaskManagers, restores and the audit read it
 * from here, so they never depend on the file. A model's index entry is written after all its chunks.
 */
public final class ModelTopic {
    private static final Pattern CHUNK_KEY_PATTERN = Pattern.compile("[0-9a-f]{12}/\\d+");

    private static final int INDEX_PARTITION = 0;
    private static final int CHUNK_PARTITION = 1;
    private static final int CHUNK_BYTES = 512 << 10;
    private static final int FORMAT_VERSION = 1;

    private record IndexEntry(
            @JsonProperty("format") int formatVersion,
            @JsonProperty("firstOffset") long firstOffset,
            @JsonProperty("bytes") int fileBytes) {}

    private ModelTopic() {}

    /** Stores those of the models that are open in this process, unless the topic has them. */
    public static void writeModels(Pipeline pipeline, List<String> digests) {
        for (String digest : digests) {
            Model.findOpen(digest)
                    .filter(model -> findIndexEntry(pipeline, digest).isEmpty())
                    .ifPresent(model -> writeFile(pipeline, digest, model.getFile()));
        }
    }

    /** Reads the model from Kafka unless it is open in this process. The caller must release it. */
    public static Model acquireModel(Pipeline pipeline, String digest) {
        return Model.acquire(digest, () -> readFile(pipeline, digest));
    }

    /** Returns false if the topic is missing or empty, or is an application's topic with the same name. */
    public static boolean hasOwnRecords(Pipeline pipeline) {
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            return reader.matchesFirstKey(
                    new TopicPartition(pipeline.modelsTopic(), CHUNK_PARTITION), CHUNK_KEY_PATTERN);
        }
    }

    static void writeFile(Pipeline pipeline, String digest, byte[] file) {
        String topic = pipeline.modelsTopic();
        TopicSpec spec = TopicSpec.forOnDemandTopic(topic, 2);
        Stream<ProducerRecord<byte[], byte[]>> chunks = IntStream.range(0, Math.ceilDiv(file.length, CHUNK_BYTES))
                .mapToObj(index -> new ProducerRecord<>(
                        topic,
                        CHUNK_PARTITION,
                        formatChunkKey(digest, index).getBytes(UTF_8),
                        Arrays.copyOfRange(
                                file, index * CHUNK_BYTES, Math.min(file.length, (index + 1) * CHUNK_BYTES))));
        long firstOffset = OnDemandTopicWriter.writeRecords(pipeline, spec, chunks)
                .getFirst()
                .offset();
        byte[] entry = JsonMapper.shared().writeValueAsBytes(new IndexEntry(FORMAT_VERSION, firstOffset, file.length));
        OnDemandTopicWriter.writeRecords(
                pipeline, spec, Stream.of(new ProducerRecord<>(topic, INDEX_PARTITION, digest.getBytes(UTF_8), entry)));
    }

    static byte[] readFile(Pipeline pipeline, String digest) {
        return findIndexEntry(pipeline, digest)
                .map(entry -> readChunks(pipeline, digest, entry))
                .filter(file -> Model.computeDigest(file).equals(digest))
                .orElseThrow(() -> new FatalException(
                        "The topic " + pipeline.modelsTopic() + " lacks the model with the" + " digest " + digest
                                + ". Start the pipeline with that model's file to store it again."));
    }

    private static Optional<IndexEntry> findIndexEntry(Pipeline pipeline, String digest) {
        Map<String, byte[]> entriesByDigest = new HashMap<>();
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            reader.read(
                    reader.listPartitions(pipeline.modelsTopic()).stream()
                            .filter(partition -> partition.partition() == INDEX_PARTITION)
                            .toList(),
                    EndOffsetMode.LAST_STABLE_OFFSET,
                    record -> entriesByDigest.put(new String(record.key(), UTF_8), record.value()));
        }
        return Optional.ofNullable(entriesByDigest.get(digest))
                .map(json -> VersionedJson.read(
                        JsonMapper.shared().readTree(json), FORMAT_VERSION, "A stored model", IndexEntry.class));
    }

    /** Chunks may be anywhere after the first offset, because compaction keeps the last of concurrent writes. */
    private static byte[] readChunks(Pipeline pipeline, String digest, IndexEntry entry) {
        byte[] file = new byte[entry.fileBytes()];
        Map<String, Integer> unreadStartsByKey = new HashMap<>();
        for (int start = 0; start < file.length; start += CHUNK_BYTES) {
            unreadStartsByKey.put(formatChunkKey(digest, start / CHUNK_BYTES), start);
        }
        TopicPartition partition = new TopicPartition(pipeline.modelsTopic(), CHUNK_PARTITION);
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            reader.readWhile(
                    Map.of(partition, entry.firstOffset()),
                    reader.fetchEndOffsets(List.of(partition), EndOffsetMode.LAST_STABLE_OFFSET),
                    record -> {
                        Integer start = unreadStartsByKey.remove(new String(record.key(), UTF_8));
                        if (start != null) {
                            System.arraycopy(record.value(), 0, file, start, record.value().length);
                        }
                        return !unreadStartsByKey.isEmpty();
                    });
        }
        return file;
    }

    private static String formatChunkKey(String digest, int chunkIndex) {
        return digest + "/" + chunkIndex;
    }
}
