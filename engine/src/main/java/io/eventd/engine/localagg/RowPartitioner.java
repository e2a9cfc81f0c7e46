package io.eventd.engine.localagg;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.metric.KeyedInput;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.row.Row;
import io.eventd.engine.operator.KeyedOperator;
import io.eventd.engine.operator.RowBatch;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.shuffle.ShuffleBuffer;
import io.eventd.engine.shuffle.ShuffleMessage;
import java.util.function.Consumer;

/** Sends rows to one input of a keyed operator, in batches by the key group of their key. */
public final class RowPartitioner {
    private final KeyedInput input;
    private final NullKeyPolicy nullKeyPolicy;
    private final ShuffleBuffer shuffleBuffer;
    private final ByteWriter keyBytes = new ByteWriter();
    private final ByteWriter rowBytes = new ByteWriter();
    private final ByteWriter delayedRowBytes = new ByteWriter();
    private final ByteReader keyView = new ByteReader();
    private final Row row = new Row();

    private enum NullKeyPolicy {
        ORDINARY_KEY,
        KEEP_UNMATCHED,
        DROP
    }

    public RowPartitioner(PipelinePlan plan, KeyedInput input, Consumer<byte[]> downstream) {
        this.input = input;
        if (input.operator() instanceof SequenceNode) {
            nullKeyPolicy = NullKeyPolicy.ORDINARY_KEY;
        } else {
            nullKeyPolicy =
                    input.inputIndex() == KeyedOperator.MAIN_INPUT ? NullKeyPolicy.KEEP_UNMATCHED : NullKeyPolicy.DROP;
        }
        shuffleBuffer = new ShuffleBuffer(downstream);
        shuffleBuffer.setHeader(
                ShuffleMessage.Rows.encodeHeader(plan.keyedOperators().indexOf(input.operator()), input.inputIndex()));
    }

    /** Moves to the event's first row, and returns false if it has none. */
    boolean findFirstRow(Event event) {
        input.rewind();
        return input.advance(event);
    }

    /**
     * Sends the current row and all that follow.
     *
     * @throws RejectedException if a row or its key cannot be evaluated, in which case none has been sent
     */
    void sendRows(Event event, long partitionWatermark) {
        if (input.hasAtMostOneRowPerEvent()) {
            sendCurrentRow(event, partitionWatermark);
            return;
        }
        do {
            input.writeKey(event, keyBytes.clear());
        } while (input.advance(event));
        for (input.rewind(); input.advance(event); ) {
            sendCurrentRow(event, partitionWatermark);
        }
    }

    private void sendCurrentRow(Event event, long partitionWatermark) {
        boolean hasNullKey = !input.writeKey(event, keyBytes.clear()) && nullKeyPolicy != NullKeyPolicy.ORDINARY_KEY;
        if (hasNullKey && nullKeyPolicy == NullKeyPolicy.DROP) {
            return;
        }
        serializeRow(event, partitionWatermark);
        if (event.dueTime > event.eventTime) {
            row.writeWithDueTime(event.dueTime, delayedRowBytes.clear());
            row.wrap(delayedRowBytes.array(), 0, delayedRowBytes.size());
        }
        if (hasNullKey) {
            keyView.wrap(row.array(), row.positionOffset(), row.positionLength());
        } else {
            keyView.wrap(keyBytes.array(), 0, keyBytes.size());
        }
        RowBatch.writeEntry(keyView, hasNullKey, event.weight, row, beginEntry(keyView));
    }

    /** Sends a change or a version of a table under {@code key}. A truncation, of weight 0, goes to every key group. */
    public void sendTableRow(ByteReader key, int weight, Event event) {
        serializeRow(event, Row.NO_WATERMARK);
        if (weight != 0) {
            RowBatch.writeEntry(key, false, weight, row, beginEntry(key));
            return;
        }
        for (int keyGroup = 0; keyGroup < CommitMarker.KEY_GROUP_COUNT; keyGroup++) {
            RowBatch.writeEntry(key, false, weight, row, shuffleBuffer.beginEntry(keyGroup));
        }
    }

    private void serializeRow(Event event, long partitionWatermark) {
        input.writeRow(event, partitionWatermark, rowBytes.clear());
        row.wrap(rowBytes.array(), 0, rowBytes.size());
    }

    private ByteWriter beginEntry(ByteReader key) {
        return shuffleBuffer.beginEntry(
                KeyGroupAssignment.assignKeyGroup(ByteHash.of(key.array(), key.position(), key.remaining())));
    }

    public void flush() {
        shuffleBuffer.flush();
    }
}
