package io.eventd.cli.repair;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.PluginRequirements;
import io.eventd.core.plugin.Model;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.window.WindowAssigner;
import io.eventd.kafka.DeadLetterTopic;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.JournalState;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.ModelTopic;
import io.eventd.kafka.RepairTopic;
import io.eventd.kafka.TopicReader;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Determines whether a dead letter is resolved: each metric that skipped its event has a complete backfill that
 * counts it. Nothing stores that fact, so it follows from the journal and the repairs, and a rollback undoes it.
 */
public final class DeadLetterResolver implements AutoCloseable {
    private final Pipeline pipeline;
    private final RepairIndex repairs;
    private final InputRecords input;
    private final List<Model> acquiredModels = new ArrayList<>();

    /** For each current metric, its backfilled versions from the newest. Empty while one is incomplete. */
    private final Map<String, List<BackfilledVersion>> versionsByMetric = new HashMap<>();

    /** The current versions that have a backfill, complete or not. */
    private final List<BackfilledVersion> currentVersions = new ArrayList<>();

    /** The rejections of repaired events by a backfill. Only that shows whether a corrected row is valid. */
    private final Set<BackfillRejection> backfillRejections = new HashSet<>();

    private record BackfillRejection(long backfillId, String metricName, EventPosition position) {}

    DeadLetterResolver(
            Pipeline pipeline,
            @Nullable DefinitionHistory definitions,
            @Nullable CheckpointProgress progress,
            RepairIndex repairs,
            InputRecords input) {
        this.pipeline = pipeline;
        this.repairs = repairs;
        this.input = input;
        if (definitions != null && progress != null) {
            for (MetricVersion current : definitions.currentEpoch().metricVersions()) {
                Backfill backfill = current.backfill();
                if (backfill != null) {
                    currentVersions.add(new BackfilledVersion(definitions.currentEpoch(), current, backfill));
                }
                boolean isComplete = backfill == null || progress.hasCompleted(backfill);
                String name = current.metric().name();
                versionsByMetric.put(name, isComplete ? listVersions(definitions, name) : List.of());
            }
        }
    }

    public static DeadLetterResolver read(Pipeline pipeline, InputRecords input) {
        return read(pipeline, JournalReader.read(KafkaClientFactory.of(pipeline), pipeline), input);
    }

    static DeadLetterResolver read(Pipeline pipeline, JournalState journal, InputRecords input) {
        RepairIndex repairs = RepairTopic.readRepairs(pipeline, RepairTopic.fetchEndOffset(pipeline));
        DeadLetterResolver resolver = new DeadLetterResolver(
                pipeline, journal.getDefinitions(), journal.getCommittedProgress(), repairs, input);
        if (!repairs.isEmpty()) {
            DeadLetterTopic.readDeadLetters(
                    pipeline, TopicReader.EndOffsetMode.HIGH_WATERMARK, resolver::addDeadLetter);
        }
        return resolver;
    }

    void addDeadLetter(DeadLetter deadLetter) {
        Long backfillId = deadLetter.backfillId();
        if (backfillId != null && repairs.hasRecord(deadLetter.topic(), deadLetter.partition(), deadLetter.offset())) {
            deadLetter
                    .metrics()
                    .forEach(name -> backfillRejections.add(
                            new BackfillRejection(backfillId, name, EventPosition.of(deadLetter))));
        }
    }

    public RepairIndex getRepairs() {
        return repairs;
    }

    public boolean isResolved(DeadLetter deadLetter) {
        List<String> metricNames = listSkippingMetrics(deadLetter).stream()
                .filter(versionsByMetric::containsKey)
                .toList();
        return !metricNames.isEmpty() && metricNames.stream().allMatch(name -> isCountedBy(deadLetter, name));
    }

    /** Returns true if the metric has a complete backfill that counts the event with its stored repair. */
    public boolean isCountedBy(DeadLetter deadLetter, String metricName) {
        return isCounted(deadLetter, versionsByMetric.getOrDefault(metricName, List.of()));
    }

    /**
     * Returns the metrics that the dead letter names, and those whose backfill has since rejected its event. A backfill
     * writes no second dead letter for an event, except for a row or an event that was only late.
     */
    public List<String> listSkippingMetrics(DeadLetter deadLetter) {
        List<String> metricNames = new ArrayList<>(deadLetter.metrics());
        if (deadLetter.stream() != null || deadLetter.reason() == RejectionReason.LATE) {
            return metricNames;
        }
        EventPosition position = EventPosition.of(deadLetter);
        for (BackfilledVersion current : currentVersions) {
            String name = current.version.metric().name();
            if (!metricNames.contains(name)
                    && current.hasRead(position)
                    && findRecord(deadLetter, false)
                            .filter(record -> current.rejectsOriginal(record, position.eventIndex()))
                            .isPresent()) {
                metricNames.add(name);
            }
        }
        return metricNames;
    }

    @Override
    public void close() {
        acquiredModels.forEach(Model::release);
        acquiredModels.clear();
    }

    private List<BackfilledVersion> listVersions(DefinitionHistory definitions, String metricName) {
        List<BackfilledVersion> versions = new ArrayList<>();
        for (DefinitionEpoch epoch : definitions.epochs().reversed()) {
            for (MetricVersion version : epoch.metricVersions()) {
                Backfill backfill = version.backfill();
                if (version.metric().name().equals(metricName)
                        && backfill != null
                        && definitions.descendsFrom(epoch.firstCheckpointId())
                        && (versions.isEmpty() || versions.getLast().backfill.id() != backfill.id())) {
                    versions.add(new BackfilledVersion(epoch, version, backfill));
                }
            }
        }
        return versions;
    }

    /** The newest version that read the event and covers its time decides. Windows outside it keep earlier results. */
    private boolean isCounted(DeadLetter deadLetter, List<BackfilledVersion> versions) {
        EventPosition position = EventPosition.of(deadLetter);
        var revisions = position.findRevisions(repairs);
        if (revisions.isEmpty() && deadLetter.stream() != null && deadLetter.reason() != RejectionReason.LATE) {
            // The fault of a row cannot be evaluated without the operator's state.
            return false;
        }
        for (BackfilledVersion version : versions) {
            if (version.hasRead(position)) {
                boolean lacksLatestRepair =
                        !revisions.isEmpty() && revisions.lastKey() >= version.backfill.repairsEndOffset();
                if (lacksLatestRepair || version.hasRejected(position)) {
                    return false;
                }
                Optional<Long> time = findRecord(deadLetter, !revisions.isEmpty())
                        .flatMap(record -> version.findAcceptedTime(record, position.eventIndex()));
                if (time.isEmpty() || version.coversTime(time.get())) {
                    return time.isPresent();
                }
            }
        }
        return false;
    }

    /** Prefers the dead letter's copy of the event, which outlives the input. */
    private Optional<ConsumerRecord<byte[], byte[]>> findRecord(DeadLetter deadLetter, boolean isRepaired) {
        if (deadLetter.stream() != null || (deadLetter.truncated() && !isRepaired)) {
            return input.findRecord(EventPosition.of(deadLetter));
        }
        RecordHeaders headers = new RecordHeaders();
        deadLetter.toEvent().headers.forEach(headers::add);
        byte[] key = deadLetter.keyBase64() != null
                ? Base64.getDecoder().decode(deadLetter.keyBase64())
                : deadLetter.key() == null ? null : deadLetter.key().getBytes(UTF_8);
        return Optional.of(new ConsumerRecord<>(
                deadLetter.topic(),
                deadLetter.partition(),
                deadLetter.offset(),
                deadLetter.timestamp(),
                TimestampType.CREATE_TIME,
                ConsumerRecord.NULL_SIZE,
                ConsumerRecord.NULL_SIZE,
                key,
                deadLetter.decodeValue(),
                headers,
                Optional.empty()));
    }

    private final class BackfilledVersion {
        private final DefinitionEpoch epoch;
        private final MetricVersion version;
        private final Backfill backfill;
        private final Map<String, EventEvaluator> evaluatorsByTopic = new HashMap<>();
        private final Map<String, EventEvaluator> originalEvaluatorsByTopic = new HashMap<>();

        BackfilledVersion(DefinitionEpoch epoch, MetricVersion version, Backfill backfill) {
            this.epoch = epoch;
            this.version = version;
            this.backfill = backfill;
        }

        boolean hasRead(EventPosition position) {
            return version.input().listTopics().contains(position.topic())
                    && backfill.ranges().stream()
                            .anyMatch(range ->
                                    range.containsRecord(position.topic(), position.partition(), position.offset()));
        }

        boolean hasRejected(EventPosition position) {
            return backfillRejections.contains(
                    new BackfillRejection(backfill.id(), version.metric().name(), position));
        }

        /** Returns the event time, or empty if this version rejects the event. */
        Optional<Long> findAcceptedTime(ConsumerRecord<byte[], byte[]> record, int eventIndex) {
            return evaluatorsByTopic
                    .computeIfAbsent(record.topic(), topic -> createEvaluator(topic, repairs))
                    .findAcceptedTime(record, eventIndex);
        }

        boolean rejectsOriginal(ConsumerRecord<byte[], byte[]> record, int eventIndex) {
            return originalEvaluatorsByTopic
                    .computeIfAbsent(record.topic(), topic -> createEvaluator(topic, RepairIndex.EMPTY))
                    .findAcceptedTime(record, eventIndex)
                    .isEmpty();
        }

        private EventEvaluator createEvaluator(String topic, RepairIndex appliedRepairs) {
            PluginRequirements.of(version)
                    .modelDigests()
                    .forEach(digest -> acquiredModels.add(ModelTopic.acquireModel(pipeline, digest)));
            PipelinePlan plan = PipelinePlan.of(epoch.withRegistriesOf(pipeline), List.of(version));
            return new EventEvaluator(CompiledSource.of(plan, plan.getSource(topic)), appliedRepairs);
        }

        /** Returns true if it covers every window that contains {@code time}. */
        boolean coversTime(long time) {
            WindowSpec window = version.metric().window();
            return switch (window) {
                case WindowSpec.Fixed _, WindowSpec.Calendar _ -> {
                    WindowAssigner assigner = WindowAssigner.of(window);
                    long firstIndex = assigner.findFirstWindowIndex(time);
                    yield version.coversWindow(assigner.getWindowStart(firstIndex), assigner.getWindowEnd(firstIndex));
                }
                case WindowSpec.Session(long gapMillis) -> version.coversWindow(time, time + gapMillis);
                case WindowSpec.Total _, WindowSpec.Trailing _ -> true;
            };
        }
    }
}
