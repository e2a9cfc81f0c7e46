package io.eventd.cli.repair;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;

import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.StreamConfig;
import io.eventd.core.event.Event;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.repair.Repair;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.upgrade.BackfillRequest;
import io.eventd.core.upgrade.BackfillRequest.OnMissingInput;
import io.eventd.core.value.Value;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Validates a file of corrections, and derives the repairs to store and the backfill that counts them. */
public final class ReplayPlanner {
    private static final int MAX_EXCERPT_CHARACTERS = 2000;

    private final Pipeline pipeline;
    private final PipelinePlan plan;
    private final RepairIndex storedRepairs;
    private final InputRecords input;
    private final BiPredicate<DeadLetter, String> countedTest;
    private final Function<DeadLetter, List<String>> skippingMetrics;

    /**
     * The two steps of a replay: store the repairs, then run the backfill.
     *
     * @param deadLetters those that the backfill is to resolve
     * @param backfill empty if every dead letter of the file is resolved
     */
    public record ReplayPlan(
            List<Repair> newRepairs, List<DeadLetter> deadLetters, Optional<BackfillRequest> backfill) {}

    /** One event of the file, with the dead letters at its position. The event's own precedes those of its rows. */
    private record ReplayedEvent(CorrectedLine line, List<DeadLetter> deadLetters, Optional<Repair> newRepair) {}

    /**
     * @param countedTest see {@link DeadLetterResolver#isCountedBy}
     * @param skippingMetrics see {@link DeadLetterResolver#listSkippingMetrics}
     */
    public ReplayPlanner(
            Pipeline pipeline,
            RepairIndex storedRepairs,
            InputRecords input,
            BiPredicate<DeadLetter, String> countedTest,
            Function<DeadLetter, List<String>> skippingMetrics) {
        this.pipeline = pipeline;
        this.plan = PipelinePlan.of(pipeline);
        this.storedRepairs = storedRepairs;
        this.input = input;
        this.countedTest = countedTest;
        this.skippingMetrics = skippingMetrics;
    }

    /** Throws a FatalException that lists the invalid lines, if there is one. */
    public ReplayPlan planReplay(CorrectionFile file, List<DeadLetter> deadLetters, boolean reset) {
        List<ReplayedEvent> events = matchLines(file, deadLetters).stream()
                .filter(event -> !listPendingMetrics(event).isEmpty())
                .toList();
        List<Repair> newRepairs =
                events.stream().flatMap(event -> event.newRepair.stream()).toList();
        Evaluators before = new Evaluators(storedRepairs);
        Evaluators after = new Evaluators(storedRepairs.append(newRepairs));
        long minTime = Long.MAX_VALUE;
        Set<String> metricNames = new TreeSet<>();
        for (ReplayedEvent event : events) {
            try {
                minTime = Math.min(minTime, validateEvent(event, before, after));
                metricNames.addAll(listPendingMetrics(event));
            } catch (InvalidCorrectionException e) {
                file.reportError(event.line.lineNumber(), e);
            }
        }
        file.requireNoErrors();
        return new ReplayPlan(
                newRepairs,
                events.stream().flatMap(event -> event.deadLetters.stream()).toList(),
                events.isEmpty() ? Optional.empty() : Optional.of(createRequest(metricNames, minTime, reset)));
    }

    /** Returns the pipeline's metrics that skipped the event, except those that an earlier replay has made count it. */
    private List<String> listPendingMetrics(ReplayedEvent event) {
        return event.deadLetters.stream()
                .flatMap(deadLetter -> skippingMetrics.apply(deadLetter).stream()
                        .filter(name -> event.newRepair.isPresent() || !countedTest.test(deadLetter, name)))
                .filter(name -> pipeline.metrics().stream().map(Metric::name).anyMatch(name::equals))
                .toList();
    }

    /** Returns the events in log order. An unchanged line yields to a correction of the same event. */
    private List<ReplayedEvent> matchLines(CorrectionFile file, List<DeadLetter> deadLetters) {
        Map<EventPosition, List<DeadLetter>> deadLettersByPosition = deadLetters.stream()
                .sorted(Comparator.comparing(deadLetter -> deadLetter.stream() != null))
                .collect(groupingBy(EventPosition::of));
        Map<EventPosition, ReplayedEvent> events = new TreeMap<>();
        Map<EventPosition, Repair.Correction> corrections = new HashMap<>();
        for (CorrectedLine line : file.getLines()) {
            EventPosition position = line.position();
            try {
                List<DeadLetter> matches = deadLettersByPosition.getOrDefault(position, List.of());
                requireReplayable(position, matches);
                Optional<Repair.Correction> correction = line.findCorrection(
                        matches, plan.getSource(position.topic()).config().format());
                if (correction.isEmpty()) {
                    events.putIfAbsent(position, new ReplayedEvent(line, matches, Optional.empty()));
                } else if (corrections
                        .computeIfAbsent(position, _ -> correction.get())
                        .equals(correction.get())) {
                    events.put(position, new ReplayedEvent(line, matches, createRepair(position, correction.get())));
                } else {
                    throw new InvalidCorrectionException("an earlier line corrects " + position + " differently");
                }
            } catch (InvalidCorrectionException e) {
                file.reportError(line.lineNumber(), e);
            }
        }
        return new ArrayList<>(events.values());
    }

    private void requireReplayable(EventPosition position, List<DeadLetter> deadLetters) {
        if (deadLetters.isEmpty()) {
            throw new InvalidCorrectionException(pipeline.deadLettersTopic() + " has no dead letter for " + position);
        }
        if (!plan.inputTopics().contains(position.topic())) {
            throw new InvalidCorrectionException("the pipeline no longer reads the topic " + position.topic());
        }
        List<String> metricNames = deadLetters.stream()
                .flatMap(deadLetter -> skippingMetrics.apply(deadLetter).stream())
                .toList();
        if (pipeline.metrics().stream().map(Metric::name).noneMatch(metricNames::contains)) {
            throw new InvalidCorrectionException("the metrics that skipped it are no longer in the pipeline");
        }
    }

    /** Returns empty if this is the event's stored correction. */
    private Optional<Repair> createRepair(EventPosition position, Repair.Correction correction) {
        Optional<Repair> stored =
                storedRepairs.find(position.topic(), position.partition(), position.offset(), position.eventIndex());
        return stored.map(Repair::correction).equals(Optional.of(correction))
                ? Optional.empty()
                : Optional.of(new Repair(
                        position.topic(),
                        position.partition(),
                        position.offset(),
                        position.eventIndex(),
                        stored.map(Repair::revision).orElse(0) + 1,
                        correction));
    }

    /** Returns the earliest event time at which results change. */
    private long validateEvent(ReplayedEvent event, Evaluators before, Evaluators after) {
        EventPosition position = event.line.position();
        ConsumerRecord<byte[], byte[]> record = input.findRecord(position)
                .orElseThrow(() -> new InvalidCorrectionException(
                        "Kafka has deleted " + position + ", so its windows cannot be recomputed"));
        EventEvaluator evaluator = after.getEvaluator(position.topic());
        boolean wasRepaired = !position.findRevisions(storedRepairs).isEmpty();
        event.newRepair.ifPresent(repair -> validateCorrection(repair.correction(), record, evaluator));
        DeadLetter deadLetter = event.deadLetters.getFirst();
        if (event.newRepair.isEmpty()
                && !wasRepaired
                && deadLetter.stream() != null
                && deadLetter.reason() != RejectionReason.LATE) {
            String value = record.value() == null ? "null" : new String(record.value(), UTF_8);
            throw new InvalidCorrectionException("is not corrected; remove stream, and set value to the whole event."
                    + " Its record is " + DisplayFormats.abbreviate(value, MAX_EXCERPT_CHARACTERS));
        }
        long time;
        try {
            time = evaluator.evaluateEvent(record, position.eventIndex());
        } catch (RejectedException e) {
            throw new InvalidCorrectionException(
                    "is still rejected as " + e.reason().label() + ": " + e.detail());
        }
        if (evaluator.getSource().config().table() != null) {
            // A table's row can apply to rows of any time.
            return CheckpointProgress.MIN_TIME;
        }
        // The windows that counted an earlier correction, or the event's valid rows, must lose it.
        return Math.min(
                time,
                before.getEvaluator(position.topic())
                        .findAcceptedTime(record, position.eventIndex())
                        .orElse(time));
    }

    private static void validateCorrection(
            Repair.Correction correction, ConsumerRecord<byte[], byte[]> record, EventEvaluator evaluator) {
        Event original = evaluator.decodeOriginal(record);
        if (original.isRecordSplit() && !correction.changesOnlyValue()) {
            throw new InvalidCorrectionException("its record holds several events, so only value can be corrected");
        }
        SourceConfig source = evaluator.getSource().config();
        if (correction.decoded() && !source.time().zone().normalized().equals(ZoneOffset.UTC)) {
            Event repaired = evaluator.decodeRepaired(record);
            for (int index = 0; index < original.getFieldCount(); index++) {
                if (original.getField(index).timestampKind() == Value.TimestampKind.LOCAL
                        && repaired.getField(index).kind() == Value.Kind.NUMBER) {
                    throw new InvalidCorrectionException(
                            evaluator.getSource().fields().get(index)
                                    + " is a local time, which a JSON number cannot express; write it as text, such as"
                                    + " 2024-03-01T10:00:00");
                }
            }
        }
    }

    private BackfillRequest createRequest(Set<String> metricNames, long minTime, boolean reset) {
        List<Metric> metrics = pipeline.metrics().stream()
                .filter(metric -> metricNames.contains(metric.name()))
                .toList();
        // A join gives its match to rows that are up to `within` older.
        long maxJoinMillis = metrics.stream()
                .mapToLong(metric -> pipeline.getInput(metric).streams().stream()
                        .flatMap(stream -> stream.joins().stream())
                        .mapToLong(StreamConfig.Join::withinMillis)
                        .sum())
                .max()
                .orElseThrow();
        return new BackfillRequest(
                metrics.stream().map(Metric::name).toList(),
                Math.max(CheckpointProgress.MIN_TIME, minTime - maxJoinMillis),
                reset ? OnMissingInput.RESET_OR_SKIP : OnMissingInput.SKIP);
    }

    /** The evaluators of each topic for one set of repairs. */
    private final class Evaluators {
        private final RepairIndex repairs;
        private final Map<String, EventEvaluator> evaluatorsByTopic = new HashMap<>();

        Evaluators(RepairIndex repairs) {
            this.repairs = repairs;
        }

        EventEvaluator getEvaluator(String topic) {
            return evaluatorsByTopic.computeIfAbsent(
                    topic, _ -> new EventEvaluator(CompiledSource.of(plan, plan.getSource(topic)), repairs));
        }
    }
}
