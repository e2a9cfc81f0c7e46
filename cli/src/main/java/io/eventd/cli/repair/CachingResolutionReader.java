package io.eventd.cli.repair;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.result.DeadLetter;
import io.eventd.dashboard.deadletter.ResolutionReader;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.JournalState;
import io.eventd.kafka.KafkaClientFactory;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the journal for the dashboard, from its first request for dead letters on. Creating a {@link DeadLetterResolver} can
 * read all dead letters, so one is kept until a backfill starts or completes.
 */
public final class CachingResolutionReader implements ResolutionReader {
    private record Connection(JournalReader journal, InputRecordReader input) {}

    private record CacheKey(DefinitionHistory definitions, List<Backfill> completedBackfills) {}

    private record CacheEntry(CacheKey key, DeadLetterResolver resolver) {}

    private final Pipeline pipeline;
    private @Nullable Connection connection;
    private @Nullable CacheEntry cached;

    public CachingResolutionReader(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    @Override
    public Predicate<DeadLetter> readResolved() {
        if (connection == null) {
            connection = new Connection(
                    JournalReader.open(KafkaClientFactory.of(pipeline), pipeline), new InputRecordReader(pipeline));
        }
        JournalState journal = connection.journal().poll();
        DefinitionHistory definitions = journal.getDefinitions();
        CheckpointProgress progress = journal.getCommittedProgress();
        if (definitions == null || progress == null) {
            return _ -> false;
        }
        CacheKey key = new CacheKey(
                definitions,
                definitions.currentEpoch().metricVersions().stream()
                        .flatMap(version -> Stream.ofNullable(version.backfill()))
                        .filter(progress::hasCompleted)
                        .toList());
        if (cached == null || !cached.key().equals(key)) {
            closeResolver();
            cached = new CacheEntry(key, DeadLetterResolver.read(pipeline, journal, connection.input()));
        }
        return cached.resolver()::isResolved;
    }

    private void closeResolver() {
        if (cached != null) {
            cached.resolver().close();
            cached = null;
        }
    }

    @Override
    public void close() {
        closeResolver();
        if (connection != null) {
            connection.journal().close();
            connection.input().close();
        }
    }
}
