package io.eventd.projector.webhook;

import io.eventd.core.RetriableException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.ResultHeaders;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.projector.delivery.Delivery;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes the results that a backfill publishes for windows which had closed before it began. The journal records that
 * time with each generation, so the answer does not depend on how far the webhook lags. Not thread-safe.
 */
final class BackfillHistory {
    /** One subtask can commit the results of a new generation before another commits its definition. */
    private static final Duration MAX_DEFINITION_DELAY = Duration.ofMinutes(1);

    private record Generation(String metric, int number) {}

    private final Pipeline pipeline;
    private final Map<Generation, Long> historyEnds = new HashMap<>();

    BackfillHistory(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    /** A retraction resolves an alert and a correction is news, so neither is history. */
    boolean contains(Delivery delivery) {
        MetricRecord result = delivery.getResult();
        if (!result.closed()
                || result.windowEnd() == null
                || result.payload() == null
                || delivery.getSource().headers().lastHeader(ResultHeaders.CORRECTION) != null) {
            return false;
        }
        return result.windowEnd()
                <= historyEnds.computeIfAbsent(
                        new Generation(result.metric(), result.generation()),
                        generation ->
                                readHistoryEnd(generation, delivery.getSource().timestamp()));
    }

    private @Nullable DefinitionHistory readDefinitions() {
        try {
            return JournalReader.read(KafkaClientFactory.of(pipeline), pipeline).getDefinitions();
        } catch (RetriableException namesTheBroker) {
            throw new RetriableException("the journal cannot be read", namesTheBroker);
        }
    }

    private long readHistoryEnd(Generation generation, long recordTimestamp) {
        DefinitionHistory definitions = readDefinitions();
        if (definitions == null) {
            return CheckpointProgress.MIN_TIME;
        }
        if (generation.number() > definitions.generations().getOrDefault(generation.metric(), 0)
                && System.currentTimeMillis() - recordTimestamp < MAX_DEFINITION_DELAY.toMillis()) {
            throw new RetriableException("the journal does not have the definition of " + generation.metric() + " yet");
        }
        return definitions.epochs().stream()
                .flatMap(epoch -> epoch.metricVersions().stream())
                .filter(version ->
                        generation.equals(new Generation(version.metric().name(), version.generation())))
                .map(version -> version.backfillScope().historyEnd())
                .findFirst()
                .orElse(CheckpointProgress.MIN_TIME);
    }
}
