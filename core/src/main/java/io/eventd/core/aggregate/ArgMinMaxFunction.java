package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Horizon;
import io.eventd.core.event.Event;
import io.eventd.core.time.TimestampSyntax;
import io.eventd.core.value.Value;

/**
 * Selects the value of the minimum or maximum event by (rank, time, topic, partition, offset). {@code min_by(x, rank)}
 * and {@code max_by} ignore a null rank and may select a null value; {@code first(x)} and {@code last} have no rank and
 * ignore a null value.
 */
record ArgMinMaxFunction(String name, ExtremumKind kind, boolean ranked, ValueOrder order)
        implements AggregateFunction {
    static ArgMinMaxFunction byTime(String name, ExtremumKind kind, TimestampSyntax syntax) {
        return new ArgMinMaxFunction(name, kind, false, new ValueOrder(syntax));
    }

    static ArgMinMaxFunction byRank(String name, ExtremumKind kind, TimestampSyntax syntax) {
        return new ArgMinMaxFunction(name, kind, true, new ValueOrder(syntax));
    }

    @Override
    public boolean validateArguments(Value[] arguments) {
        if (ranked
                && !order.coerceUnlessTime(arguments[1], arguments[1])
                && !AggregateArgumentChecks.checkComparable(name, arguments[1])) {
            return false;
        }
        return AggregateArgumentChecks.checkRetainable(name, arguments[0]) || ranked;
    }

    @Override
    public Accumulators createAccumulators() {
        return new ArgMinMaxAccumulators();
    }

    @Override
    public Accumulators createRetractableAccumulators() {
        Value sortKey = new Value();
        EventPositionCodec positionCodec = new EventPositionCodec();
        return new CountedExtremumAccumulators(kind) {
            @Override
            void writeElement(Value[] arguments, Event event, ByteWriter out) {
                if (ranked) {
                    codec.write(order.computeSortKey(arguments[1], sortKey), out);
                }
                positionCodec.writeOrdered(event, codec, out);
                codec.writeLastValue(arguments[0], out);
            }
        };
    }

    @Override
    public Accumulators createTrailingAccumulators(Horizon horizon) {
        return new SuffixAccumulators(this::createAccumulators, horizon);
    }

    @Override
    public long maxResultBytes() {
        return AggregateArgumentChecks.MAX_RETAINED_JSON_BYTES;
    }

    /** The serialized accumulator is the rank (if any), the event's position, and its value. */
    private final class ArgMinMaxAccumulators extends SerializedAccumulators {
        private final ByteReader current = new ByteReader();
        private final Value currentRank = new Value();
        private final Value candidateRank = new Value();

        @Override
        void serializeEvent(Value[] arguments, Event event, ByteWriter out) {
            if (ranked) {
                ValueColumn.normalize(arguments[1]).write(out);
            }
            positionCodec.write(event, out);
            ValueColumn.normalize(arguments[0]).writeTyped(out);
        }

        @Override
        void mergeNonEmpty(int group, ByteReader candidate) {
            int start = candidate.position();
            int length = candidate.remaining();
            states.view(group, current);
            int rankComparison =
                    ranked ? order.compareSortKeys(candidateRank.read(candidate), currentRank.read(current)) : 0;
            if (kind.shouldReplace(rankComparison != 0 ? rankComparison : positionCodec.compare(candidate, current))) {
                states.set(group, candidate.array(), start, length);
            }
        }

        @Override
        void readResult(ByteReader state, Value out) {
            if (ranked) {
                currentRank.read(state);
            }
            state.skip(state.readSize());
            out.read(state);
        }
    }
}
