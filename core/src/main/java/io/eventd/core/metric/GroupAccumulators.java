package io.eventd.core.metric;

import io.eventd.core.aggregate.Accumulators;
import io.eventd.core.aggregate.CountedValueAccumulators;
import io.eventd.core.aggregate.DistinctAccumulators;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.value.Value;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The event count and the accumulators of all of a metric's aggregate calls, for many groups. Each method applies the
 * corresponding method of {@link Accumulators} to every call.
 */
public final class GroupAccumulators {
    private final AggregateCall[] calls;
    private final Accumulators[] accumulators;

    /** The indexes of the calls that are evaluated for each event. */
    private final int[] perEventCallIndexes;

    private final List<DistinctAccumulators> distinctAccumulators;
    private final List<CountedValueAccumulators> countedValues;
    private final boolean retracts;

    /** Counts additions and retractions alike. */
    private long[] eventCounts = {};

    /** Used and serialized only if the input retracts. */
    private long[] retractionCounts = {};

    GroupAccumulators(AggregateCall[] calls, boolean retracts) {
        this.calls = calls;
        this.retracts = retracts;
        accumulators = Arrays.stream(calls).map(this::createAccumulators).toArray(Accumulators[]::new);
        shareDistinctValues();
        perEventCallIndexes = AggregateCall.findAccumulatingCallIndexes(calls);
        distinctAccumulators = Arrays.stream(accumulators)
                .filter(DistinctAccumulators.class::isInstance)
                .map(DistinctAccumulators.class::cast)
                .toList();
        countedValues = Arrays.stream(accumulators)
                .flatMap(accumulator -> Stream.ofNullable(accumulator.getCountedValues()))
                .toList();
    }

    private Accumulators createAccumulators(AggregateCall call) {
        if (call.isUnfilteredCountAll()) {
            return new RowCountAccumulators();
        }
        return retracts ? call.createRetractableAccumulators() : call.createAccumulators();
    }

    /** The calls are sorted by canonical text, so those that differ only in their filter are adjacent. */
    private void shareDistinctValues() {
        for (int call = 1; call < calls.length; call++) {
            if (accumulators[call] instanceof DistinctAccumulators current
                    && accumulators[call - 1] instanceof DistinctAccumulators previous
                    && calls[call].differsOnlyInFilter(calls[call - 1])) {
                current.shareValuesWith(previous);
            }
        }
    }

    public long getEventCount(int group) {
        return eventCounts[group];
    }

    /** Returns the number of rows that were added and not retracted. */
    public long getRowCount(int group) {
        return retracts ? eventCounts[group] - 2 * retractionCounts[group] : eventCounts[group];
    }

    public void ensureCapacity(int capacity) {
        if (retracts) {
            retractionCounts = Arrays.copyOf(retractionCounts, capacity);
        }
        eventCounts = Arrays.copyOf(eventCounts, capacity);
        for (Accumulators accumulator : accumulators) {
            accumulator.ensureCapacity(capacity);
        }
    }

    public void add(int group, EvaluatedRow row) {
        eventCounts[group]++;
        if (row.origin.weight < 0) {
            retractionCounts[group]++;
        }
        for (int call : perEventCallIndexes) {
            if (row.accepted[call]) {
                accumulators[call].add(group, row.arguments[call], row.origin);
            }
        }
    }

    /** Merges a partial aggregate of {@code eventCount} events, as serialized by {@link #write}. */
    public void merge(int group, long eventCount, ByteReader in) {
        merge(group, eventCount, readRetractionCount(in), in);
    }

    /** Merges a partial aggregate whose counts have been read. */
    public void merge(int group, long eventCount, long retractionCount, ByteReader in) {
        addCounts(group, eventCount, retractionCount);
        for (Accumulators accumulator : accumulators) {
            accumulator.merge(group, in);
        }
    }

    /** Removes an expired step of a trailing window. See {@link Accumulators#subtract}. */
    public void subtract(int group, long eventCount, long retractionCount, ByteReader in) {
        addCounts(group, -eventCount, -retractionCount);
        for (Accumulators accumulator : accumulators) {
            accumulator.subtract(group, in);
        }
    }

    /** Reads the count that {@link #write} puts before the accumulators. */
    public long readRetractionCount(ByteReader in) {
        return retracts ? in.readUnsigned() : 0;
    }

    private void addCounts(int group, long eventCount, long retractionCount) {
        eventCounts[group] += eventCount;
        if (retracts) {
            retractionCounts[group] += retractionCount;
        }
    }

    public void write(int group, ByteWriter out) {
        if (retracts) {
            out.writeUnsigned(retractionCounts[group]);
        }
        for (Accumulators accumulator : accumulators) {
            accumulator.write(group, out);
        }
    }

    public void clear(int groupCount) {
        Arrays.fill(eventCounts, 0, groupCount, 0);
        if (retracts) {
            Arrays.fill(retractionCounts, 0, groupCount, 0);
        }
        for (Accumulators accumulator : accumulators) {
            accumulator.clear(groupCount);
        }
    }

    public long getExtraBytes() {
        long bytes = 0;
        for (Accumulators accumulator : accumulators) {
            bytes += accumulator.estimateExtraBytes();
        }
        return bytes;
    }

    /** Returns the accumulators of the distinct counts. Their order depends only on the metric's semantics. */
    public List<DistinctAccumulators> getDistinctAccumulators() {
        return distinctAccumulators;
    }

    /** Returns the accumulators whose changes must be applied before a result is computed. */
    public List<CountedValueAccumulators> getCountedValues() {
        return countedValues;
    }

    /** Sets {@link AggregateCall#result} of each call to the group's result. */
    void setCallResults(int group) {
        for (int call = 0; call < calls.length; call++) {
            accumulators[call].getResult(group, calls[call].result());
        }
    }

    /** An unfiltered {@code count(*)}. It reads the group's row count, and serializes a count that is never read. */
    private final class RowCountAccumulators implements Accumulators {
        @Override
        public void ensureCapacity(int capacity) {}

        @Override
        public void add(int group, Value[] arguments, Event event) {}

        @Override
        public void merge(int group, ByteReader in) {
            in.readUnsigned();
        }

        @Override
        public void subtract(int group, ByteReader in) {
            in.readUnsigned();
        }

        @Override
        public void write(int group, ByteWriter out) {
            out.writeUnsigned(eventCounts[group]);
        }

        @Override
        public void getResult(int group, Value out) {
            out.setLong(getRowCount(group));
        }

        @Override
        public void clear(int groupCount) {}
    }
}
