package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.multiset.MultisetChanges;
import io.eventd.core.multiset.PagedMultiset;
import io.eventd.core.value.Value;
import java.util.stream.Stream;

/**
 * Accumulators that support retraction by counting each value in a {@link PagedMultiset}. A group holds the root of its
 * multiset, a summary from which the result follows, and pending changes, which the result ignores until {@link
 * #applyChanges}. Of the accumulators that are merged into one group, at most one may have a multiset.
 */
public abstract class CountedValueAccumulators implements Accumulators {
    private final MultisetChanges changes = new MultisetChanges();

    /** The values of the summary and then the root, or nothing for an empty multiset. */
    private final BytesColumn states = new BytesColumn();

    private final Value[] summary;
    private final ByteWriter buffer = new ByteWriter();
    private final ByteReader view = new ByteReader();

    CountedValueAccumulators(int summaryLength) {
        summary = Stream.generate(Value::new).limit(summaryLength).toArray(Value[]::new);
    }

    /** Appends the row's element of the multiset. */
    abstract void writeElement(Value[] arguments, Event event, ByteWriter out);

    /**
     * Applies the changes to {@code multiset}, and updates the summary in place unless the multiset is then empty.
     *
     * @param summary has only nulls if the multiset is empty before the changes
     */
    abstract void updateMultiset(PagedMultiset multiset, ByteReader sortedChanges, Value[] summary);

    /** Moves the group's pending changes into its multiset, whose pages {@code multiset} must have access to. */
    public final void applyChanges(int group, PagedMultiset multiset) {
        changes.drainSorted(group, buffer.clear());
        if (buffer.size() == 0) {
            return;
        }
        readSummary(group);
        multiset.readRoot(view);
        updateMultiset(multiset, view.wrap(buffer.array(), 0, buffer.size()), summary);
        buffer.clear();
        if (!multiset.isEmpty()) {
            for (Value value : summary) {
                ValueColumn.normalize(value).writeTyped(buffer);
            }
            multiset.writeRoot(buffer);
        }
        states.set(group, buffer);
    }

    /** Returns the summary, valid until the next call, and leaves {@link #view} at the root. */
    final Value[] readSummary(int group) {
        states.view(group, view);
        for (Value value : summary) {
            if (view.hasRemaining()) {
                value.read(view);
            } else {
                value.setNull();
            }
        }
        return summary;
    }

    @Override
    public final CountedValueAccumulators getCountedValues() {
        return this;
    }

    @Override
    public final void ensureCapacity(int capacity) {
        changes.ensureCapacity(capacity);
    }

    @Override
    public final void add(int group, Value[] arguments, Event event) {
        writeElement(arguments, event, changes.beginChange(group));
        changes.finishChange(group, event.weight);
    }

    @Override
    public final void merge(int group, ByteReader in) {
        if (in.readBlock(view).hasRemaining()) {
            states.set(group, view.array(), view.position(), view.remaining());
        }
        changes.merge(group, in, 1);
    }

    @Override
    public final void subtract(int group, ByteReader in) {
        // A partial aggregate has changes, and no multiset.
        in.readBlock(view);
        changes.merge(group, in, -1);
    }

    @Override
    public final void write(int group, ByteWriter out) {
        out.writeBlock(states.view(group, view));
        changes.write(group, out);
    }

    @Override
    public void getResult(int group, Value out) {
        out.set(readSummary(group)[0]);
    }

    @Override
    public final void clear(int groupCount) {
        states.clear(groupCount);
        changes.clear(groupCount);
    }

    @Override
    public final long estimateExtraBytes() {
        return states.estimateExtraBytes() + changes.estimateHeapBytes();
    }
}
