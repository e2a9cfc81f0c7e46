package io.eventd.aggregator.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.Sleeps;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.result.MetricRecord;
import io.eventd.engine.outbox.CommittedOutput;
import io.eventd.kafka.BackgroundReader;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.JournalState;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.kafka.TopicReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads the pipeline's output topics to their high watermarks, which blocks until every open transaction has ended. */
public final class KafkaCommittedOutputReader implements CommittedOutput {
    private static final Duration JOURNAL_POLL_INTERVAL = Duration.ofMillis(100);

    private final Pipeline pipeline;
    private final KafkaClientFactory clients;
    private final JournalState journal;
    private final BackgroundReader backgroundReader;

    public KafkaCommittedOutputReader(Pipeline pipeline, BackgroundReader backgroundReader) {
        this.pipeline = pipeline;
        this.backgroundReader = backgroundReader;
        clients = KafkaClientFactory.of(pipeline);
        journal = JournalReader.readCompactedToHighWatermark(clients, pipeline);
    }

    @Override
    public @Nullable CommitMarker findLastMarker(int keyGroup) {
        return journal.getCommitMarker(keyGroup);
    }

    @Override
    public @Nullable CheckpointProgress findLastProgress() {
        return journal.getLatestProgress();
    }

    @Override
    public void forEachResult(long minTimestamp, ResultVisitor visitor) {
        readResults(minTimestamp, record -> {
            // A tombstone only repeats the retraction before it.
            if (record.value() != null) {
                byte[] checkpointId = record.headers()
                        .lastHeader(CommitMarker.CHECKPOINT_HEADER)
                        .value();
                visitor.visit(
                        MetricRecord.parse(record.value()),
                        Long.parseLong(new String(checkpointId, UTF_8)),
                        record.timestamp());
            }
        });
    }

    @Override
    public CompletableFuture<Void> scanResults(long minTimestamp, RecordVisitor visitor) {
        return backgroundReader.runWithRetries(() ->
                readResults(minTimestamp, record -> visitor.visit(record.key(), record.value(), record.timestamp())));
    }

    @Override
    public CompletableFuture<Void> awaitMarkers(Predicate<CommitMarker> condition) {
        return backgroundReader.runWithRetries(() -> {
            try (JournalReader reader = JournalReader.open(clients, pipeline)) {
                while (!allMarkersMatch(reader.poll(), condition)) {
                    Sleeps.sleep(JOURNAL_POLL_INTERVAL);
                }
            }
        });
    }

    private static boolean allMarkersMatch(JournalState state, Predicate<CommitMarker> condition) {
        return IntStream.range(0, CommitMarker.KEY_GROUP_COUNT)
                .mapToObj(state::getCommitMarker)
                .allMatch(marker -> marker != null && condition.test(marker));
    }

    private void readResults(long minTimestamp, Consumer<ConsumerRecord<byte[], byte[]>> action) {
        try (TopicReader reader = TopicReader.open(clients);
                Admin admin = clients.createAdmin()) {
            Map<TopicPartition, Long> startOffsets =
                    new HashMap<>(reader.fetchStartOffsets(reader.listPartitions(pipeline.totalsTopic())));
            startOffsets.putAll(TopicAdmin.fetchOffsets(
                    admin,
                    reader.listPartitions(pipeline.metricsTopic()),
                    OffsetSpec.forTimestamp(minTimestamp),
                    new ListOffsetsOptions()));
            reader.read(
                    startOffsets,
                    reader.fetchEndOffsets(startOffsets.keySet(), TopicReader.EndOffsetMode.HIGH_WATERMARK),
                    action);
        }
    }
}
