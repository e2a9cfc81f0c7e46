package io.eventd.audit.model;

import io.eventd.audit.aggregate.BoundedValue;
import io.eventd.audit.aggregate.ReferenceSortKeys;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.config.Metric;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.value.Value;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Evaluates a metric's values from the exact aggregate results, and again at the error bounds of its sketches. */
final class ResultEvaluator {
    /** With more sketches than this, not every combination of bounds is evaluated. */
    private static final int MAX_COMBINED_SKETCHES = 8;

    private final CompiledMetric metric;
    private final List<ErrorPropagation> valuePropagations;
    private final ErrorPropagation havingPropagation;

    ResultEvaluator(CompiledMetric compiled) {
        this.metric = compiled;
        Metric config = compiled.metric();
        this.valuePropagations = config.values().stream()
                .map(value -> ErrorPropagation.of(value.expression(), config))
                .toList();
        this.havingPropagation =
                config.having() == null ? ErrorPropagation.EXACT : ErrorPropagation.of(config.having(), config);
    }

    ReferenceSortKeys createSortKeys() {
        return new ReferenceSortKeys(metric.timestampSyntax());
    }

    /**
     * Passes the result of each group to {@code out}, or the rankings in key order.
     *
     * @param aggregation passes the aggregates of all groups to its argument
     */
    void evaluateResults(
            SpillDirectory spillDirectory,
            Consumer<Consumer<WindowAggregate>> aggregation,
            Consumer<ExpectedResult> out) {
        Metric.Top top = metric.metric().top();
        if (top == null) {
            aggregation.accept(group -> out.accept(createExpectedResult(group)));
        } else {
            TopNGrouper topNGrouper = new TopNGrouper(metric.metric(), top, spillDirectory);
            aggregation.accept(topNGrouper::add);
            topNGrouper.emitResults(this, out);
        }
    }

    private ExpectedResult createExpectedResult(WindowAggregate aggregate) {
        return new ExpectedResult(
                aggregate.key(),
                aggregate.windowEnd(),
                aggregate.eventCount(),
                aggregate.uncertainEventCount(),
                aggregate.ambiguous(),
                evaluateValues(aggregate));
    }

    GroupValues evaluateValues(WindowAggregate aggregate) {
        long sketchCount = aggregate.callResults().stream()
                .filter(call -> !call.bounds().isEmpty())
                .count();
        List<GroupValues.Range> ranges = new ArrayList<>();
        boolean passesHaving = evaluateAtBounds(aggregate, -1);
        for (int i = 0; i < valuePropagations.size(); i++) {
            boolean notEnumerated =
                    sketchCount > MAX_COMBINED_SKETCHES && valuePropagations.get(i) != ErrorPropagation.EXACT;
            ranges.add(new GroupValues.Range(
                    metric.metric().values().get(i).name(),
                    metric.getValue(i),
                    notEnumerated || valuePropagations.get(i) == ErrorPropagation.UNBOUNDED));
        }
        boolean havingIsCertain = havingPropagation == ErrorPropagation.EXACT
                || (havingPropagation == ErrorPropagation.BOUNDED && sketchCount <= MAX_COMBINED_SKETCHES);
        for (int boundMask = 0;
                sketchCount > 0 && boundMask < 1 << Math.min(sketchCount, MAX_COMBINED_SKETCHES);
                boundMask++) {
            havingIsCertain &= evaluateAtBounds(aggregate, boundMask) == passesHaving;
            for (int i = 0; i < ranges.size(); i++) {
                ranges.get(i).widen(metric.getValue(i));
            }
        }
        return new GroupValues(aggregate.key().group(), ranges, passesHaving, havingIsCertain);
    }

    /** @param boundMask one bit per sketch, selecting its lower or upper bound; negative selects the exact results */
    private boolean evaluateAtBounds(WindowAggregate aggregate, int boundMask) {
        List<Value> results = new ArrayList<>();
        int sketchIndex = 0;
        for (BoundedValue call : aggregate.callResults()) {
            boolean exact = boundMask < 0 || call.bounds().isEmpty();
            results.add(
                    exact
                            ? call.exact()
                            : call.bounds().get((boundMask >> (sketchIndex++ % MAX_COMBINED_SKETCHES)) & 1));
        }
        return metric.computeResult(
                results, ByteReader.of(aggregate.key().group().getBytes(StandardCharsets.UTF_8)));
    }
}
