package io.eventd.audit.model;

import io.eventd.audit.model.SortedAggregateInput.Certainty;
import io.eventd.audit.operator.OperatorInput;
import io.eventd.audit.operator.ProjectedRow;
import io.eventd.audit.operator.ReferenceOperator;
import io.eventd.audit.operator.ReferenceTable;
import io.eventd.audit.operator.RowHeader;
import io.eventd.audit.operator.RowProjection;
import io.eventd.audit.operator.RowValidity;
import io.eventd.audit.operator.UncertainTimes;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.row.Row;
import io.eventd.audit.scope.InputRetention;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.MetricVersionIndex;
import io.eventd.audit.scope.RetainedOffsetRanges;
import io.eventd.audit.scope.SourceHistory;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.audit.trace.ResultTrace;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.OperatorNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.TableNode;
import io.eventd.core.plan.UnionNode;
import io.eventd.core.result.RejectedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.stream.Stream;

/**
 * The keyed operators of all epochs, connected to each other and to their metrics. An operator lasts as long as
 * consecutive epochs have its state name.
 */
final class OperatorGraph {
    private final MetricVersionIndex histories;
    private final List<Map<String, ReferenceOperator>> operatorsByEpoch = new ArrayList<>();

    /** In topological order, each with its first epoch. */
    private final SequencedMap<ReferenceOperator, Integer> firstEpochIndexes = new LinkedHashMap<>();

    private final List<OperatorInput> inputs = new ArrayList<>();

    /** Compiles every expression that reads a keyed operator, so that the fields of all inputs are known. */
    OperatorGraph(
            MetricVersionIndex histories,
            AggregateInputSorter aggregateInputs,
            RowDeadLetterExpectations deadLetters,
            ResultTrace trace,
            SpillDirectory spillDirectory) {
        this.histories = histories;
        histories.epochs().forEach(epoch -> addEpoch(epoch, spillDirectory));
        for (MetricVersionHistory history : histories.all()) {
            int lastEpochIndex = history.versions().lastKey();
            // A traced row may be filtered between two keyed operators.
            List<ReferenceOperator> origins = trace.tracesHistory(history.index())
                    ? streamKeyedNodes(history.input())
                            .map(node -> findOperator(lastEpochIndex, node))
                            .distinct()
                            .toList()
                    : listOrigins(history.input(), lastEpochIndex);
            for (ReferenceOperator origin : origins) {
                origin.addConsumer(new MetricRowConsumer(history, origin, aggregateInputs, deadLetters, trace));
            }
        }
        firstEpochIndexes.reversed().forEach((operator, epochIndex) -> {
            for (OperatorInput input : operator.inputs()) {
                listOrigins(input.node(), epochIndex).forEach(origin -> connect(origin, operator, input, deadLetters));
            }
        });
    }

    private void addEpoch(DefinitionEpoch epoch, SpillDirectory spillDirectory) {
        Map<String, ReferenceOperator> previous = operatorsByEpoch.isEmpty() ? Map.of() : operatorsByEpoch.getLast();
        Map<String, ReferenceOperator> operators = new HashMap<>();
        for (KeyedOperatorNode node : PipelinePlan.of(epoch).keyedOperators()) {
            ReferenceOperator operator = previous.get(node.stateName());
            if (operator == null) {
                operator = ReferenceOperator.create(node, spillDirectory);
                firstEpochIndexes.put(operator, operatorsByEpoch.size());
                inputs.addAll(operator.inputs());
            }
            operators.put(node.stateName(), operator);
        }
        operatorsByEpoch.add(operators);
    }

    private void connect(
            ReferenceOperator origin,
            ReferenceOperator target,
            OperatorInput input,
            RowDeadLetterExpectations deadLetters) {
        if (isVersionInput(target, input)) {
            ((ReferenceTable) origin).addLookup(input);
            return;
        }
        RowProjection projection = input.compileProjection(origin, input.node());
        List<MetricVersionHistory> metrics = histories.all().stream()
                .filter(history -> streamKeyedNodes(history.input())
                        .anyMatch(node ->
                                target.equals(findOperator(history.versions().lastKey(), node))))
                .toList();
        origin.addConsumer(new ReferenceOperator.RowConsumer() {
            @Override
            public void acceptRow(RowHeader header, Row row) {
                if (header.lateForOrdering() && !(target.node() instanceof LookupNode)) {
                    return;
                }
                try {
                    List<ProjectedRow> rows = projection.projectRows(row);
                    for (int rowIndex = 0; rowIndex < rows.size(); rowIndex++) {
                        input.addRow(header, rowIndex, rows.get(rowIndex));
                    }
                } catch (RejectedException e) {
                    acceptRejection(header);
                }
            }

            @Override
            public void acceptRejection(RowHeader header) {
                if (!header.validity().retracted()) {
                    metrics.forEach(history -> deadLetters.addExpectation(header, history));
                }
            }
        });
    }

    private static boolean isVersionInput(ReferenceOperator operator, OperatorInput input) {
        return operator.node() instanceof LookupNode
                && input.equals(operator.inputs().getLast());
    }

    /** Returns the keyed operators at or upstream of {@code node}, possibly more than once. */
    static Stream<KeyedOperatorNode> streamKeyedNodes(StreamNode node) {
        return Stream.concat(
                node instanceof KeyedOperatorNode keyed ? Stream.of(keyed) : Stream.empty(),
                node.inputs().stream().flatMap(OperatorGraph::streamKeyedNodes));
    }

    private List<ReferenceOperator> listOrigins(StreamNode node, int epochIndex) {
        return node.origins().stream()
                .flatMap(origin -> origin instanceof KeyedOperatorNode keyed
                        ? Stream.of(findOperator(epochIndex, keyed))
                        : Stream.empty())
                .toList();
    }

    ReferenceOperator findOperator(int epochIndex, KeyedOperatorNode node) {
        return Objects.requireNonNull(operatorsByEpoch.get(epochIndex).get(node.stateName()), node.stateName());
    }

    /** Returns the instances of a table that {@code scope} feeds. Each backfill has its own. */
    List<ReferenceTable> listTables(ReadScope scope, SourceConfig config) {
        return scope.createPlan().keyedOperators().stream()
                .filter(node -> node instanceof TableNode table
                        && config.readsAnyOf(table.source().topics()))
                .map(node -> (ReferenceTable) findOperator(scope.epochIndex(), node))
                .toList();
    }

    int getInputId(OperatorInput input) {
        return inputs.indexOf(input);
    }

    void addRow(ClassifiedEvent event, OperatorRow row, Certainty certainty) {
        OperatorInput input = inputs.get(row.inputId());
        if (certainty == Certainty.POSSIBLE_DUPLICATE) {
            input.uncertainTimes().addTime(event.time(), UnverifiableReason.DEDUPE_RACE);
            return;
        }
        RowHeader header = new RowHeader(
                event.time(),
                event.position(),
                List.of(),
                row.epochIndex(),
                row.readWatermark(),
                row.lateForOrdering(),
                certainty == Certainty.CERTAIN,
                RowValidity.UNBOUNDED);
        input.addRow(header, row.rowIndex(), row.content());
    }

    /** Runs every operator after those upstream of it. Call it once, after all rows of the sources have been added. */
    void runOperators(List<InputProgress> progress, InputRetention retention) {
        firstEpochIndexes.forEach((operator, epochIndex) -> {
            if (operator instanceof ReferenceTable table) {
                table.setMinCompleteTime(computeMinCompleteTime(table, progress));
                List<String> topics = listCurrentTopics(table.node().sources().getFirst());
                if (retention.getBound(topics) != RetainedOffsetRanges.NONE_DELETED) {
                    table.markEarlierChangesDeleted(retention.determinesCurrentRows(topics));
                }
            } else {
                operator.inputs().stream()
                        .filter(input -> !isVersionInput(operator, input))
                        .forEach(input -> collectUncertainTimes(input, epochIndex, retention));
            }
            operator.run(histories.watermarks().computeInputWatermarks(operator.node(), progress));
        });
    }

    /** Returns the least complete time among the lookups that the rows of {@code table} pass through. */
    private long computeMinCompleteTime(ReferenceTable table, List<InputProgress> progress) {
        List<String> topics = table.node().sources().getFirst().topics();
        return firstEpochIndexes.keySet().stream()
                .map(ReferenceOperator::node)
                .filter(node -> node instanceof LookupNode
                        && node.rowSources().stream()
                                .anyMatch(source -> source.config().readsAnyOf(topics)))
                .mapToLong(node -> histories
                        .watermarks()
                        .computeInputWatermarks(node, progress)
                        .getLast()
                        .min())
                .reduce(Long.MAX_VALUE, Math::min);
    }

    private void collectUncertainTimes(OperatorInput input, int epochIndex, InputRetention retention) {
        listOrigins(input.node(), epochIndex)
                .forEach(origin -> input.uncertainTimes().addAll(origin.uncertainTimes()));
        for (StreamNode origin : input.node().origins()) {
            long bound = origin instanceof SourceNode source
                    ? retention.getBound(listCurrentTopics(source))
                    : RetainedOffsetRanges.NONE_DELETED;
            if (bound != RetainedOffsetRanges.NONE_DELETED) {
                input.uncertainTimes().addRange(Long.MIN_VALUE, bound, UnverifiableReason.INPUT_DELETED);
            }
        }
    }

    private List<String> listCurrentTopics(SourceNode source) {
        return histories
                .findSource(source.topics().getFirst())
                .map(SourceHistory::topics)
                .orElse(List.of());
    }

    /** Returns the times at which the rows of a metric are not determined. Call it after {@link #runOperators}. */
    UncertainTimes findUncertainTimes(MetricVersionHistory history) {
        UncertainTimes times = new UncertainTimes();
        int lastEpochIndex = history.versions().lastKey();

        if (history.isStopped()
                && (history.input().retracts()
                        || (history.keepsOpenResults() && history.input().depth() > 0))) {
            // Its results are those at the upgrade, which later rows did not change.
            long finalTime =
                    computeFinalTime(history.input(), histories.epochs().get(lastEpochIndex + 1));
            times.addRange(finalTime, Long.MAX_VALUE, UnverifiableReason.OPERATOR_TIMING);
        }
        // Added last, because a merged range keeps the reason of the range that was added first.
        listOrigins(history.input(), lastEpochIndex).forEach(origin -> times.addAll(origin.uncertainTimes()));
        return times;
    }

    /** Returns a time up to which the rows of {@code node} could no longer change when {@code epoch} began. */
    private static long computeFinalTime(StreamNode node, DefinitionEpoch epoch) {
        return switch (node) {
            case TableNode _ -> CheckpointProgress.MIN_TIME;
            case SourceNode source ->
                source.config()
                        .findSameSource(epoch.sources())
                        .map(epoch.operators()::getFinalTime)
                        .orElse(CheckpointProgress.MIN_TIME);
            case LookupNode lookup -> computeFinalTime(lookup.input(), epoch);
            case JoinNode join ->
                Math.min(
                        computeFinalTime(join.left(), epoch),
                        computeFinalTime(join.right(), epoch) - join.withinMillis());
            case SequenceNode _, UnionNode _, OperatorNode _ ->
                node.inputs().stream()
                        .mapToLong(input -> computeFinalTime(input, epoch))
                        .min()
                        .orElseThrow();
        };
    }
}
