package io.eventd.engine.graph;

import static java.util.stream.Collectors.joining;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.Event;
import io.eventd.core.expression.EventScope;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.metric.PartialAggregator;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;

/** Computes a trailing result from the rows, with the accumulators of ordinary windows. */
final class TrailingRecount {
    private final List<Aggregate> aggregates;
    private final long windowMillis;
    private final long stepMillis;
    private final List<PartialAggregator> aggregators;

    /** {@code call} may read only the field {@code v}. */
    record Aggregate(String call, long horizonMillis) {}

    record Row(String group, long time, Value value, int partition, long offset) {}

    /** @param stepMillis 0 for the default steps */
    TrailingRecount(List<Aggregate> aggregates, long windowMillis, long stepMillis, TimeSettings time) {
        this.aggregates = aggregates;
        this.windowMillis = windowMillis;
        this.stepMillis = stepMillis;
        ExpressionCompiler compiler = new ExpressionCompiler(new EventScope(), time);
        aggregators = aggregates.stream()
                .map(aggregate -> new PartialAggregator((Expression.Call) Expression.parse(aggregate.call), compiler))
                .toList();
    }

    /** Returns the rows that are inside any horizon at {@code time}. */
    List<Row> selectLiveRows(Collection<Row> rows, long time) {
        long startTime = aggregates.stream()
                .mapToLong(aggregate -> getStartTime(aggregate.horizonMillis, time))
                .reduce(getStartTime(windowMillis, time), Math::min);
        return rows.stream().filter(row -> row.time >= startTime).toList();
    }

    /** Names the values {@code a0}, {@code a1} and so on. */
    String computePayload(List<Row> groupRows, long time) {
        return IntStream.range(0, aggregates.size())
                .mapToObj(index -> "\"a" + index + "\":" + ValueText.of(computeValue(index, groupRows, time)))
                .collect(joining(",", "{", "}"));
    }

    /** Returns a reused value. */
    Value computeValue(int aggregateIndex, List<Row> groupRows, long time) {
        PartialAggregator aggregator = aggregators.get(aggregateIndex);
        long startTime = getStartTime(aggregates.get(aggregateIndex).horizonMillis, time);
        List<byte[]> partials = groupRows.stream()
                .filter(row -> row.time >= startTime)
                .map(row -> serializePartial(aggregator, row))
                .toList();
        aggregator.clear();
        partials.forEach(partial -> aggregator.mergePartial(ByteReader.of(partial)));
        return aggregator.getResult();
    }

    private static byte[] serializePartial(PartialAggregator aggregator, Row row) {
        Event event = new Event(1);
        event.topic = "in";
        event.partition = row.partition;
        event.offset = row.offset;
        event.eventTime = row.time;
        event.getField(0).set(row.value);
        ByteWriter partial = new ByteWriter();
        aggregator.writePartial(event, partial);
        return partial.toByteArray();
    }

    private long getStartTime(long horizonMillis, long time) {
        long step = stepMillis > 0 ? stepMillis : Math.max(1000, horizonMillis / 60);
        return Math.floorDiv(time - horizonMillis, step) * step;
    }
}
