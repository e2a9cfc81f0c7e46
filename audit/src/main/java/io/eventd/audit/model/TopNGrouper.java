package io.eventd.audit.model;

import io.eventd.audit.aggregate.ReferenceSortKeys;
import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.sort.ExternalSorter;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Metric;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Collects a metric's groups into top-N results, one for each window and {@code per} value. */
public final class TopNGrouper {
    private final Metric metric;
    private final Metric.Top top;
    private final ExternalSorter sorter;
    private final ByteWriter row = new ByteWriter();

    private record Entry(ResultKey topNKey, WindowAggregate group) {}

    TopNGrouper(Metric metric, Metric.Top top, SpillDirectory spillDirectory) {
        this.metric = metric;
        this.top = top;
        this.sorter = spillDirectory.createSorter();
    }

    /** Returns the {@code dimensionValue} of the result that includes {@code group}. */
    public static String formatResultGroup(Metric metric, String group) {
        Metric.Top top = metric.top();
        if (top == null) {
            return group;
        }
        List<String> parts = List.of(group.split(":", -1));
        return top.per().isEmpty()
                ? Metric.GLOBAL
                : top.per().stream()
                        .map(name -> parts.get(metric.by().indexOf(name)))
                        .collect(Collectors.joining(":"));
    }

    void add(WindowAggregate group) {
        new ResultKey(
                        group.key().ownerIndex(),
                        formatResultGroup(metric, group.key().group()),
                        group.key().windowStart())
                .write(row.clear());
        sorter.add(group.write(row));
    }

    /** Passes the results to {@code out} in key order. */
    void emitResults(ResultEvaluator evaluator, Consumer<ExpectedResult> out) {
        PeekingIterator<Entry> entries =
                new PeekingIterator<>(sorter, in -> new Entry(ResultKey.read(in), WindowAggregate.read(in)));
        ReferenceSortKeys sortKeys = evaluator.createSortKeys();
        while (entries.hasNext()) {
            Entry first = entries.peek();
            ExpectedTopN topN = new ExpectedTopN(metric, top, sortKeys);
            long eventCount = 0;
            long uncertainEventCount = 0;
            boolean ambiguous = false;
            while (entries.hasNext(next -> next.topNKey().equals(first.topNKey()))) {
                WindowAggregate group = entries.next().group();
                eventCount += group.eventCount();
                uncertainEventCount += group.uncertainEventCount();
                ambiguous |= group.ambiguous();
                topN.add(evaluator.evaluateValues(group));
            }
            out.accept(new ExpectedResult(
                    first.topNKey(), first.group().windowEnd(), eventCount, uncertainEventCount, ambiguous, topN));
        }
    }
}
