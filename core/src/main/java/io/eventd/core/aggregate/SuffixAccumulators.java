package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Horizon;
import io.eventd.core.event.Event;
import io.eventd.core.value.Value;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * Lets the steps of a trailing window expire from accumulators that cannot subtract, such as a maximum. Merging the
 * same events twice must not change those accumulators.
 *
 * <p>A group has a list of entries, newest first. An entry is a step and the merged accumulator of that and all newer
 * steps, so the oldest entry gives the result. An entry that equals its newer neighbor is omitted: {@code last} has one
 * entry, and the maximum of random values has a logarithmic number.
 */
final class SuffixAccumulators implements Accumulators {
    private static final long NO_STEP = Long.MIN_VALUE;

    private final Horizon horizon;
    private final BytesColumn lists = new BytesColumn();

    /** The events of {@link #add}, which must all be in one step for each group. They join the list when it is read. */
    private final Accumulators addedEvents;

    private long[] addedSteps = {};

    /** The entries up to this step are removed when the list is read. */
    private long[] lastExpiredSteps = {};

    private final Accumulators scratch;
    private final ListCursor ownCursor = new ListCursor();
    private final ListCursor otherCursor = new ListCursor();
    private final ByteReader view = new ByteReader();
    private final ByteReader lastSuffix = new ByteReader();
    private final ByteWriter addedList = new ByteWriter();
    private final ByteWriter mergedList = new ByteWriter();
    private final ByteWriter mergedSuffix = new ByteWriter();

    SuffixAccumulators(Supplier<Accumulators> factory, Horizon horizon) {
        this.horizon = horizon;
        addedEvents = factory.get();
        scratch = factory.get();
        scratch.ensureCapacity(1);
    }

    @Override
    public void ensureCapacity(int capacity) {
        int oldCapacity = addedSteps.length;
        addedEvents.ensureCapacity(capacity);
        addedSteps = Arrays.copyOf(addedSteps, capacity);
        lastExpiredSteps = Arrays.copyOf(lastExpiredSteps, capacity);
        resetSteps(oldCapacity, capacity);
    }

    @Override
    public void add(int group, Value[] arguments, Event event) {
        addedSteps[group] = horizon.findStep(event.eventTime);
        addedEvents.add(group, arguments, event);
    }

    @Override
    public void merge(int group, ByteReader in) {
        mergeList(group, in.readBlock(view));
    }

    @Override
    public void subtract(int group, ByteReader in) {
        if (in.readBlock(view).hasRemaining()) {
            lastExpiredSteps[group] = Math.max(lastExpiredSteps[group], view.readSigned());
        }
    }

    @Override
    public void write(int group, ByteWriter out) {
        out.writeBlock(viewList(group));
    }

    @Override
    public void getResult(int group, Value out) {
        ownCursor.open(viewList(group));
        ownCursor.skipStepsAfter(NO_STEP);
        scratch.clear(1);
        mergeIntoScratch(ownCursor.suffix);
        scratch.getResult(0, out);
    }

    @Override
    public void clear(int groupCount) {
        lists.clear(groupCount);
        addedEvents.clear(groupCount);
        resetSteps(0, groupCount);
    }

    @Override
    public long estimateExtraBytes() {
        return lists.estimateExtraBytes() + addedEvents.estimateExtraBytes();
    }

    private void resetSteps(int fromGroup, int toGroup) {
        Arrays.fill(addedSteps, fromGroup, toGroup, NO_STEP);
        Arrays.fill(lastExpiredSteps, fromGroup, toGroup, NO_STEP);
    }

    /** Returns the group's entries, including the added events and without the expired steps. */
    private ByteReader viewList(int group) {
        lists.view(group, view);
        if (addedSteps[group] != NO_STEP) {
            addedEvents.write(group, mergedSuffix.clear());
            addedList.clear().writeSigned(addedSteps[group]);
            addedList.writeBlock(mergedSuffix);
            // Local aggregation only adds events, and so needs no stored list.
            if (view.hasRemaining()) {
                mergeList(group, view.wrap(addedList));
                lists.view(group, view);
            } else {
                view.wrap(addedList);
            }
        }
        if (lastExpiredSteps[group] != NO_STEP) {
            ownCursor.open(view);
            ownCursor.skipStepsAfter(lastExpiredSteps[group]);
            view.wrap(view.array(), view.position(), ownCursor.nextOffset - view.position());
        }
        return view;
    }

    private void mergeList(int group, ByteReader otherList) {
        otherCursor.open(otherList);
        ownCursor.open(lists.view(group, view));
        mergedList.clear();
        int previousOffset = 0;
        while (!tryCopyRemainder(ownCursor, otherCursor, previousOffset)
                && !tryCopyRemainder(otherCursor, ownCursor, previousOffset)) {
            long step = Math.max(ownCursor.nextStep, otherCursor.nextStep);
            ownCursor.skipStepsAfter(step - 1);
            otherCursor.skipStepsAfter(step - 1);
            scratch.clear(1);
            mergeIntoScratch(ownCursor.suffix);
            mergeIntoScratch(otherCursor.suffix);
            scratch.write(0, mergedSuffix.clear());
            if (!endsWith(view.wrap(mergedSuffix), previousOffset)) {
                mergedList.writeSigned(step);
                mergedList.writeBlock(mergedSuffix);
                previousOffset = mergedList.size() - mergedSuffix.size();
            }
        }
        lists.set(group, mergedList);
    }

    /** Copies the remaining entries of {@code source} and returns true, if {@code other} can change none of them. */
    private boolean tryCopyRemainder(ListCursor source, ListCursor other, int previousOffset) {
        if (other.nextStep != NO_STEP || (source.nextStep != NO_STEP && !endsWith(source.suffix, previousOffset))) {
            return false;
        }
        mergedList.write(source.entries.array(), source.nextOffset, source.endOffset - source.nextOffset);
        return true;
    }

    /** Returns true if {@code suffix} equals the last merged accumulator, which starts at {@code offset}. */
    private boolean endsWith(ByteReader suffix, int offset) {
        return suffix.hasSameBytes(lastSuffix.wrap(mergedList.array(), offset, mergedList.size() - offset));
    }

    private void mergeIntoScratch(ByteReader suffix) {
        if (suffix.hasRemaining()) {
            scratch.merge(0, view.wrap(suffix));
        }
    }

    private static final class ListCursor {
        final ByteReader entries = new ByteReader();

        /** The accumulator of the last entry that was passed; empty before the first. */
        final ByteReader suffix = new ByteReader();

        long nextStep;
        int nextOffset;
        int endOffset;

        void open(ByteReader list) {
            entries.wrap(list);
            suffix.wrap(list.array(), 0, 0);
            endOffset = list.position() + list.remaining();
            readNextStep();
        }

        /** Passes the entries whose steps are greater than {@code step}. */
        void skipStepsAfter(long step) {
            while (nextStep > step) {
                entries.readBlock(suffix);
                readNextStep();
            }
        }

        private void readNextStep() {
            nextOffset = entries.position();
            nextStep = entries.hasRemaining() ? entries.readSigned() : NO_STEP;
        }
    }
}
