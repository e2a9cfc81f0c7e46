package io.eventd.chaos.invariant;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.chaos.cluster.WebhookReceiver;
import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TargetConfig;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.ResultHeaders;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TargetGroups;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.status.ResultTopicOffsets;
import io.eventd.kafka.status.TargetStatus;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Verifies that a webhook has received every committed version of its metrics, and those of each result in order. Only a
 * backfill's results may be missing: the windows that had closed before it began, and the totals that it leaves unchanged.
 */
public final class WebhookCheck {
    private static final Duration CATCH_UP_TIMEOUT = Duration.ofMinutes(2);

    private final TargetConfig target;
    private final Function<byte[], Optional<Integer>> requestNumberByBody;
    private final Predicate<MetricRecord> receivedEarlierGeneration;
    private final BackfillHistoryEnds historyEnds;
    private final Map<String, MetricRecord> lastTotalsByKey = new HashMap<>();
    private final Map<String, Integer> lastRequestNumbersByKey = new HashMap<>();

    WebhookCheck(
            TargetConfig target,
            Function<byte[], Optional<Integer>> requestNumberByBody,
            Predicate<MetricRecord> receivedEarlierGeneration,
            BackfillHistoryEnds historyEnds) {
        this.target = target;
        this.requestNumberByBody = requestNumberByBody;
        this.receivedEarlierGeneration = receivedEarlierGeneration;
        this.historyEnds = historyEnds;
    }

    /** Throws a {@link FatalException} at the first violation. */
    public static void verifyDeliveries(
            Pipeline pipeline, TargetConfig target, WebhookReceiver receiver, BackfillHistoryEnds historyEnds) {
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline));
                TargetGroups groups = new TargetGroups(pipeline)) {
            ResultTopicOffsets offsets =
                    ResultTopicOffsets.fetch(pipeline, reader, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET);
            Supplier<TargetStatus> status = () -> TargetStatus.of(target, groups.fetchOffsets(target), offsets);
            if (!Polling.waitUntil(CATCH_UP_TIMEOUT, () -> status.get().lag() == 0)) {
                throw new FatalException("It has not caught up: " + status.get().describe());
            }
            WebhookCheck check =
                    new WebhookCheck(target, receiver::findRequestNumber, receiver::hasEarlierGeneration, historyEnds);
            reader.read(offsets.startOffsets(), offsets.endOffsets(), check::verifyRecord);
        }
    }

    void verifyRecord(ConsumerRecord<byte[], byte[]> record) {
        MetricRecord result = record.value() == null ? null : MetricRecord.parse(record.value());
        if (result == null || !target.includesMetric(result.metric())) {
            return;
        }
        String key = new String(record.key(), UTF_8);
        MetricRecord previousTotal = result.windowStart() == null ? lastTotalsByKey.put(key, result) : null;
        Integer requestNumber = requestNumberByBody.apply(record.value()).orElse(null);
        if (requestNumber == null) {
            boolean isBackfilledHistory = result.closed()
                    && result.payload() != null
                    && record.headers().lastHeader(ResultHeaders.CORRECTION) == null
                    && result.windowEnd() != null
                    && result.windowEnd() <= historyEnds.getHistoryEnd(result);
            if (!isBackfilledHistory && !isUnchangedTotal(result, previousTotal)) {
                throw new FatalException("It never received " + result);
            }
            return;
        }
        Integer previousNumber = lastRequestNumbersByKey.put(key, requestNumber);
        if (previousNumber != null && previousNumber > requestNumber) {
            throw new FatalException("It received " + result + " before an earlier version.");
        }
    }

    /** @param previous null if the topic has no earlier record of the result, for example after compaction */
    private boolean isUnchangedTotal(MetricRecord result, @Nullable MetricRecord previous) {
        return result.windowStart() == null
                && receivedEarlierGeneration.test(result)
                && (previous == null
                        || (previous.generation() < result.generation()
                                && Objects.equals(previous.payload(), result.payload())));
    }
}
