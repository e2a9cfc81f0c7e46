package io.eventd.redis;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.JournalState;
import io.eventd.kafka.TopicAdmin;
import io.eventd.projector.Worker;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.StoredOffsets;
import io.lettuce.core.ScriptOutputType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Polls the journal to update the retention policies and the watermarks in Redis: {@code closed-through}, and that of each metric. Each iteration
 * also checks for recreated topics and for evictions, and runs the {@link LatestResultArchiver}.
 */
final class JournalWatcher implements Worker {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);
    private static final String SCRIPT = RedisConnectionProvider.loadScript("advance-watermark.lua");

    /**
     * A checkpoint whose watermarks may be published once Redis has reached {@code endOffsets}. A checkpoint's results are written
     * before it is committed, so they are all below end offsets that are fetched after reading the commit.
     */
    private record PendingWatermark(CheckpointProgress progress, Map<TopicPartition, Long> endOffsets) {}

    /** The reply of {@code advance-watermark.lua}. */
    private enum PublishStatus {
        PUBLISHED,
        /** Redis has not reached the end offsets, or has evicted keys. */
        PENDING,
        /** A later checkpoint has been published, or has retracted results that this watermark covers. */
        SUPERSEDED
    }

    private final RedisContext context;
    private final EvictionDetector evictionDetector;
    private final JournalReader journal;
    private final LatestResultArchiver archiver;
    private @Nullable PendingWatermark pending;
    private PublishStatus pendingStatus = PublishStatus.PENDING;

    JournalWatcher(RedisContext context) {
        this.context = context;
        evictionDetector = new EvictionDetector(context);
        journal = JournalReader.open(context.clients(), context.pipeline());
        archiver = new LatestResultArchiver(context, System::currentTimeMillis);
    }

    @Override
    public Duration runOnce() {
        // This request has the shortest timeout, so it is the first to report a Kafka outage.
        Collection<TopicDescription> topics = context.topics().describeTopics();
        StoredOffsets stored = context.readStoredOffsets();
        stored.checkTopicIds(topics);
        boolean detectsEvictions = evictionDetector.checkEvictions(stored);

        JournalState state = journal.poll();
        DefinitionHistory definitions = state.getDefinitions();
        context.policyTracker().updatePolicies(definitions);
        archiver.restoreIfRebuilt(state, stored);
        if (definitions != null) {
            invalidateDiscardedWatermark(definitions, stored);
            archiver.archiveIfDue(state, definitions.generations().keySet());
        }
        CheckpointProgress progress = state.getCommittedProgress();
        if (progress != null) {
            updatePendingWatermark(progress);
        }
        // A published watermark is written again, in case Redis has lost it.
        if (pending != null && detectsEvictions) {
            pendingStatus = publishWatermark(pending);
        }
        return POLL_INTERVAL;
    }

    /**
     * A rollback restarts the watermark. The batch with its first retraction invalidates {@code
     * closed-through} too, without this delay; but there is no retraction if the earlier results have expired.
     * An upgrade that starts to read another source restarts it as well, because that source may be behind.
     */
    private void invalidateDiscardedWatermark(DefinitionHistory definitions, StoredOffsets stored) {
        List<DefinitionEpoch> epochs = definitions.epochs();
        long minCheckpointId = IntStream.range(0, epochs.size())
                .filter(index -> retractsBeforePublishing(epochs.get(index))
                        || (index > 0 && readsNewSource(epochs.get(index - 1), epochs.get(index))))
                .mapToLong(index -> epochs.get(index).firstCheckpointId())
                .max()
                .orElse(0);
        if (minCheckpointId
                > stored.findLong(StoredOffsets.WATERMARK_CHECKPOINT_FIELD).orElse(0L)) {
            WriteBatch batch = context.createBatch(WriteBatch.Kind.REPLAY);
            batch.invalidateWatermarkBefore(minCheckpointId);
            context.applyBatch(batch);
        }
    }

    /** A reprocessing did so in eventd 0.1, where it had no backfill. */
    private static boolean retractsBeforePublishing(DefinitionEpoch epoch) {
        return epoch.isRollback()
                || (epoch.discardsCommittedOutput() && epoch.findNewBackfill().isEmpty());
    }

    private static boolean readsNewSource(DefinitionEpoch previous, DefinitionEpoch next) {
        return next.sources().stream().anyMatch(source -> hasMetricOf(next, source) && !hasMetricOf(previous, source));
    }

    private static boolean hasMetricOf(DefinitionEpoch epoch, SourceConfig source) {
        return epoch.currentMetricVersions().stream()
                .anyMatch(version -> version.input().readsFrom(source));
    }

    /** If every checkpoint replaced an unpublished watermark, a lagging projector would never publish one. */
    private void updatePendingWatermark(CheckpointProgress progress) {
        if (pending == null
                || switch (pendingStatus) {
                    case PUBLISHED ->
                        progress.watermark() > pending.progress().watermark()
                                || !progress.metricWatermarks()
                                        .equals(pending.progress().metricWatermarks());
                    case PENDING -> false;
                    case SUPERSEDED ->
                        progress.checkpointId() > pending.progress().checkpointId();
                }) {
            List<TopicPartition> partitions =
                    TopicAdmin.listPartitions(context.topics().describeTopics());
            pending = new PendingWatermark(progress, context.topics().fetchHighWatermarks(partitions));
            pendingStatus = PublishStatus.PENDING;
        }
    }

    private PublishStatus publishWatermark(PendingWatermark candidate) {
        CheckpointProgress progress = candidate.progress();
        List<String> arguments = new ArrayList<>(List.of(
                progress.watermark() > CheckpointProgress.MIN_TIME ? Long.toString(progress.watermark()) : "",
                Long.toString(progress.checkpointId()),
                StoredOffsets.WATERMARK_CHECKPOINT_FIELD,
                StoredOffsets.EVICTED_FIELD,
                StoredOffsets.CAUGHT_UP_AT_FIELD,
                Integer.toString(progress.metricWatermarks().size())));
        progress.metricWatermarks().forEach((metric, watermark) -> {
            arguments.add(metric);
            arguments.add(watermark.toString());
        });
        candidate.endOffsets().forEach((partition, endOffset) -> {
            arguments.add(StoredOffsets.offsetField(partition));
            arguments.add(endOffset.toString());
        });
        RedisKeys keys = context.keys();
        return PublishStatus.valueOf(context.redis()
                .<String>runScript(
                        SCRIPT,
                        ScriptOutputType.STATUS,
                        List.of(keys.offsetsKey(), keys.watermarkKey(), keys.metricWatermarksKey()),
                        arguments.toArray(String[]::new)));
    }

    @Override
    public void close() {
        journal.close();
    }
}
