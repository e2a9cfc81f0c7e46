package io.eventd.core.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Horizon;
import io.eventd.core.event.Event;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import tools.jackson.core.io.JsonStringEncoder;

/** {@code recent(x, n)}: the last n distinct values as an array, newest first. Values are compared like group keys. */
record LastNDistinctFunction(int limit) implements AggregateFunction {
    /** The cost per event is proportional to n. */
    private static final int MAX_LIMIT = 100;

    static LastNDistinctFunction of(Value limit) {
        if (!Numbers.coerce(limit)
                || !ValueColumn.normalize(limit).isCompact()
                || limit.scale() != 0
                || limit.unscaled() < 1
                || limit.unscaled() > MAX_LIMIT) {
            throw new IllegalArgumentException("recent takes an integer from 1 to " + MAX_LIMIT
                    + ", as in recent(x, 3), not " + ValueText.describe(limit));
        }
        return new LastNDistinctFunction((int) limit.unscaled());
    }

    @Override
    public boolean validateArguments(Value[] arguments) {
        return AggregateArgumentChecks.checkRetainable("recent", arguments[0]);
    }

    @Override
    public Accumulators createAccumulators() {
        return new LastNAccumulators();
    }

    @Override
    public Accumulators createTrailingAccumulators(Horizon horizon) {
        return new SuffixAccumulators(this::createAccumulators, horizon);
    }

    @Override
    public long maxResultBytes() {
        return limit * (AggregateArgumentChecks.MAX_RETAINED_JSON_BYTES + 1) + 1;
    }

    /**
     * A state is a list of entries, newest first. An entry is a block: the event's position, the value as text, and
     * whether to quote it.
     */
    private final class LastNAccumulators extends SerializedAccumulators {
        private final ByteWriter text = new ByteWriter();
        private final ByteWriter buffer = new ByteWriter();
        private final ByteReader current = new ByteReader();
        private final ByteReader currentEntry = new ByteReader();
        private final ByteReader candidate = new ByteReader();
        private final ByteReader candidateEntry = new ByteReader();

        @Override
        void serializeEvent(Value[] arguments, Event event, ByteWriter out) {
            positionCodec.write(event, buffer.clear());
            ValueText.write(arguments[0], text.clear());
            buffer.writeBlock(text);
            buffer.writeBoolean(arguments[0].kind() == Value.Kind.TEXT);
            out.writeBlock(buffer);
        }

        @Override
        void mergeNonEmpty(int group, ByteReader state) {
            while (state.hasRemaining()) {
                insert(group, state.readBlock(candidate));
            }
        }

        private void insert(int group, ByteReader entry) {
            states.view(group, current);
            int insertOffset = -1;
            int removeFrom = current.remaining();
            int removeTo = removeFrom;
            for (int count = 1; current.hasRemaining(); count++) {
                int start = current.position();
                current.readBlock(currentEntry);
                candidateEntry.wrap(entry.array(), entry.position(), entry.remaining());
                if (positionCodec.compare(candidateEntry, currentEntry) > 0 && insertOffset < 0) {
                    insertOffset = start;
                }
                if (count == limit || EventPositionCodec.compareBlocks(candidateEntry, currentEntry) == 0) {
                    if (insertOffset < 0) {
                        return;
                    }
                    removeFrom = start;
                    removeTo = current.position();
                    break;
                }
            }
            insertOffset = insertOffset < 0 ? removeFrom : insertOffset;
            buffer.clear().write(current.array(), 0, insertOffset);
            buffer.writeBlock(entry.array(), entry.position(), entry.remaining());
            buffer.write(current.array(), insertOffset, removeFrom - insertOffset);
            buffer.write(current.array(), removeTo, current.remaining());
            states.set(group, buffer);
        }

        @Override
        void readResult(ByteReader state, Value out) {
            ByteWriter json = out.startJson();
            for (char delimiter = '['; state.hasRemaining(); delimiter = ',') {
                state.readBlock(currentEntry).skip(currentEntry.readSize());
                String value = currentEntry.readString();
                json.write(delimiter);
                if (currentEntry.readBoolean()) {
                    json.write('"');
                    json.write(JsonStringEncoder.getInstance().quoteAsUTF8(value));
                    json.write('"');
                } else {
                    json.write(value.getBytes(UTF_8));
                }
            }
            json.write(']');
        }
    }
}
