package io.eventd.audit.model;

import io.eventd.audit.operator.UncertainTimes;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.row.SourceRows;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.scope.AuditedInput;
import io.eventd.audit.scope.CheckpointOffsets;
import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.scope.InputRetention;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.MetricVersionIndex;
import io.eventd.audit.scope.SourceHistory;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.audit.trace.ResultTrace;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.repair.RepairIndex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Computes the expected results from input records. It needs no server. */
public final class ReferenceModel {
    private final SpillDirectory spillDirectory;
    private final MetricVersionIndex histories;
    private final CheckpointOffsets checkpointOffsets;
    private final InputRetention retention;
    private final AggregateInputSorter aggregateInputs;
    private final OperatorGraph operators;
    private final OutcomeCollector outcomes;
    private final ResultTrace trace;
    private final UnknownSchemaRecords unknownSchemaRecords;
    private final Map<SourceHistory, DuplicateResolver> duplicateResolvers = new LinkedHashMap<>();

    /** The classifiers of each topic's source, in the order in which they apply. */
    private final Map<String, List<LiveClassifier>> classifiersByTopic = new HashMap<>();

    private final Map<Integer, NavigableMap<Long, RecordClassifier>> classifiersByPartition = new HashMap<>();

    /** By the index of each history. */
    private final List<UncertainTimes> uncertainTimes = new ArrayList<>();

    private record LiveClassifier(ReadScope scope, RecordClassifier classifier) {}

    /** @param repairs returns the corrections that a backfill applies */
    public ReferenceModel(
            MetricVersionIndex histories,
            CheckpointOffsets checkpointOffsets,
            AuditOptions options,
            InputRetention retention,
            Function<Backfill, RepairIndex> repairs,
            UnknownSchemaRecords unknownSchemaRecords,
            SpillDirectory spillDirectory,
            OutcomeCollector.DeadLetterExpectations deadLetters,
            RowDeadLetterExpectations rowDeadLetters,
            ResultTrace trace) {
        this.trace = trace;
        this.spillDirectory = spillDirectory;
        this.histories = histories;
        this.checkpointOffsets = checkpointOffsets;
        this.retention = retention;
        this.unknownSchemaRecords = unknownSchemaRecords;
        this.aggregateInputs = new AggregateInputSorter(histories, options, trace, spillDirectory);
        this.operators = new OperatorGraph(histories, aggregateInputs, rowDeadLetters, trace, spillDirectory);
        this.outcomes = new OutcomeCollector(aggregateInputs, operators, checkpointOffsets, deadLetters, trace);
        histories.sources().forEach(source -> addSource(source, repairs));
    }

    private void addSource(SourceHistory source, Function<Backfill, RepairIndex> repairs) {
        SourceConfig.Dedupe dedupe = source.currentConfig().dedupe();
        DuplicateResolver duplicateResolver = new DuplicateResolver(
                spillDirectory,
                dedupe == null ? 0 : dedupe.withinMillis(),
                retention.getBound(source.topics()),
                outcomes);
        duplicateResolvers.put(source, duplicateResolver);
        List<ReadScope> scopes = new ArrayList<>();
        for (int epochIndex : source.configs().keySet()) {
            DefinitionEpoch epoch = histories.epochs().get(epochIndex);
            epoch.findNewBackfill()
                    .filter(Backfill::withoutState)
                    .ifPresent(backfill ->
                            scopes.add(ReadScope.ofBackfill(epochIndex, epoch, backfill, repairs.apply(backfill))));
            scopes.add(ReadScope.ofLiveSplits(epochIndex, epoch));
        }
        List<LiveClassifier> classifiers = scopes.stream()
                .map(scope -> new LiveClassifier(
                        scope, createClassifier(scope, source, outcomes, _ -> duplicateResolver::addLiveEvent)))
                .toList();
        source.topics().forEach(topic -> classifiersByTopic.put(topic, classifiers));
    }

    private RecordClassifier createClassifier(
            ReadScope scope,
            SourceHistory source,
            OutcomeCollector collector,
            Function<SourceConsumers, DuplicateResolver.EventSink> dedupeSinkFactory) {
        SourceConfig config = source.getConfig(scope.epochIndex());
        if (config.table() != null) {
            return new TableRecordClassifier(scope, config, operators, collector);
        }
        SourceRows rows = new SourceRows(config);
        SourceConsumers consumers = new SourceConsumers(histories, scope, config, operators, rows, trace);
        return new EventClassifier(
                scope,
                config,
                consumers,
                new ReferenceSource(config, rows, scope.repairs()),
                collector,
                dedupeSinkFactory.apply(consumers),
                retention.getBound(source.topics()));
    }

    /** Accepts the records that the live splits read, in offset order for each partition. */
    public void accept(AuditCheckpoint.AuditedPartition audited, ConsumerRecord<byte[], byte[]> record) {
        classifiersByPartition
                .computeIfAbsent(audited.index(), _ -> indexClassifiersByOffset(audited.topicPartition()))
                .floorEntry(record.offset())
                .getValue()
                .accept(
                        audited,
                        record,
                        unknownSchemaRecords.contains(new EventPosition(audited.index(), record.offset(), 0)));
    }

    private NavigableMap<Long, RecordClassifier> indexClassifiersByOffset(TopicPartition partition) {
        NavigableMap<Long, RecordClassifier> byFirstOffset = new TreeMap<>();
        for (LiveClassifier live : Objects.requireNonNull(classifiersByTopic.get(partition.topic()))) {
            long firstOffset = live.scope().epoch().startPositions().stream()
                    .filter(position -> partition.equals(new TopicPartition(position.topic(), position.partition())))
                    .mapToLong(CheckpointProgress.PartitionPosition::nextOffset)
                    .findAny()
                    .orElse(0);
            // The backfill of a job without state precedes the start positions of its epoch.
            byFirstOffset.put(live.scope().rejectsLateEvents() ? firstOffset : 0, live.classifier());
        }
        return byFirstOffset;
    }

    /**
     * Feeds the versions of the backfill that begins in an epoch. Its events change no counter.
     *
     * @param deadLetters receives the events that those versions reject
     */
    public void replayBackfill(
            int epochIndex,
            AuditCheckpoint auditCheckpoint,
            AuditedInput input,
            OutcomeCollector.DeadLetterExpectations deadLetters) {
        DefinitionEpoch epoch = histories.epochs().get(epochIndex);
        Backfill backfill = epoch.findNewBackfill().orElseThrow();
        ReadScope scope = ReadScope.ofBackfill(epochIndex, epoch, backfill, input.readRepairs(backfill));
        OutcomeCollector collector =
                new OutcomeCollector(aggregateInputs, operators, checkpointOffsets, deadLetters, trace);
        Map<Integer, Long> endOffsets = new HashMap<>();
        for (OffsetRange range : backfill.ranges()) {
            auditCheckpoint
                    .findPartition(range.topic(), range.partition())
                    .ifPresent(live -> endOffsets.put(live.index(), range.endOffset()));
        }
        duplicateResolvers.forEach((source, duplicateResolver) -> {
            if (source.firstEpochIndex() > epochIndex) {
                return;
            }
            RecordClassifier classifier = createClassifier(
                    scope,
                    source,
                    collector,
                    consumers -> duplicateResolver.addBackfill(
                            new DuplicateResolver.BackfillRead(collector, consumers, endOffsets)));
            for (OffsetRange range : backfill.ranges()) {
                auditCheckpoint
                        .findPartition(range.topic(), range.partition())
                        .filter(_ -> source.topics().contains(range.topic()))
                        .map(live -> live.copyForBackfill(
                                range, auditCheckpoint.progress().writtenAtMillis()))
                        .ifPresent(
                                audited -> input.readRange(range, record -> classifier.accept(audited, record, false)));
            }
        });
    }

    /**
     * Resolves duplicates, after which the outcome of every event is recorded, and runs the keyed operators.
     *
     * @param progress determines which of their rows have been emitted
     */
    public OutcomeCollector finishInput(List<InputProgress> progress) {
        duplicateResolvers.values().forEach(DuplicateResolver::resolveAll);
        operators.runOperators(progress, retention);
        histories.all().forEach(history -> uncertainTimes.add(operators.findUncertainTimes(history)));
        return outcomes;
    }

    /** Returns why the rows that keyed operators give a metric in an inclusive range of times are not determined. */
    public Optional<UnverifiableReason> findUncertainty(int historyIndex, long minTime, long maxTime) {
        return uncertainTimes.get(historyIndex).findReason(minTime, maxTime);
    }

    /** Passes every non-empty result, open or closed, to {@code out} in key order. Trailing windows have none here. */
    public void emitResults(Consumer<ExpectedResult> out) {
        PeekingIterator<SortedAggregateInput> sorted = aggregateInputs.sortInputs();
        for (MetricVersionHistory history : histories.all()) {
            AuditedMetric metric = AuditedMetric.compileForResults(history);
            new ResultEvaluator(metric.compiled())
                    .evaluateResults(
                            spillDirectory,
                            groups ->
                                    new ReferenceWindowAggregator(metric, spillDirectory, groups).aggregateAll(sorted),
                            out);
        }
    }

    /** Call it once, after {@link #finishInput}. */
    public TrailingRecounter createTrailingRecounter() {
        return new TrailingRecounter(
                histories, aggregateInputs.sortTrailingInputs(), checkpointOffsets, spillDirectory);
    }
}
