package io.eventd.core.aggregate;

import com.dynatrace.hash4j.distinctcount.UltraLogLog;
import io.eventd.core.bytes.ByteHash;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Horizon;
import io.eventd.core.event.Event;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * {@code approx_count_distinct(x)}: an UltraLogLog sketch of 8 KiB, with a standard error of 0.9%. A group with at most
 * {@link #MAX_TOKENS} values stores and counts their hash tokens instead. Both representations, and the choice between
 * them, depend only on the set of values.
 */
final class ApproxCountDistinct implements AggregateFunction {
    private static final int PRECISION = 13;
    private static final int REGISTERS = 1 << PRECISION;
    private static final int MAX_TOKENS = 1024;

    @Override
    public boolean validateArguments(Value[] arguments) {
        return !arguments[0].isNull();
    }

    @Override
    public Accumulators createAccumulators() {
        return new SketchAccumulators();
    }

    /** A sketch cannot remove values, and one for each step would be larger than most sets, so this counts hashes. */
    @Override
    public Accumulators createTrailingAccumulators(Horizon horizon) {
        ByteWriter text = new ByteWriter();
        return new CountedDistinctAccumulators(false) {
            @Override
            void writeElement(Value[] arguments, Event event, ByteWriter out) {
                out.writeUnsigned(computeHash(arguments[0], text));
            }
        };
    }

    private static long computeHash(Value value, ByteWriter textBuffer) {
        ValueText.write(value, textBuffer.clear());
        return ByteHash.of(textBuffer.array(), 0, textBuffer.size());
    }

    @Override
    public long maxResultBytes() {
        return Count.MAX_JSON_BYTES;
    }

    private static final class SketchAccumulators implements Accumulators {
        private final SortedLongArrays tokens = new SortedLongArrays(1);
        private final ByteWriter text = new ByteWriter();
        private @Nullable UltraLogLog[] sketches = {};
        private long sketchCount;

        @Override
        public void ensureCapacity(int capacity) {
            tokens.ensureCapacity(capacity);
            sketches = Arrays.copyOf(sketches, capacity);
        }

        @Override
        public void add(int group, Value[] arguments, Event event) {
            addToken(group, UltraLogLog.computeToken(computeHash(arguments[0], text)));
        }

        @Override
        public void merge(int group, ByteReader in) {
            if (in.readBoolean()) {
                getOrCreateSketch(group).add(UltraLogLog.wrap(in.readBlock()));
                return;
            }
            long token = 0;
            for (int remaining = in.readSize(); remaining > 0; remaining--) {
                token += in.readSigned();
                addToken(group, (int) token);
            }
        }

        @Override
        public void write(int group, ByteWriter out) {
            UltraLogLog sketch = sketches[group];
            out.writeBoolean(sketch != null);
            if (sketch != null) {
                out.writeBlock(sketch.getState());
                return;
            }
            long[] sorted = tokens.getEntries(group);
            out.writeUnsigned(tokens.size(group));
            for (int i = 0; i < tokens.size(group); i++) {
                out.writeSigned(sorted[i] - (i == 0 ? 0 : sorted[i - 1]));
            }
        }

        @Override
        public void getResult(int group, Value out) {
            UltraLogLog sketch = sketches[group];
            out.setLong(
                    sketch == null
                            ? tokens.size(group)
                            : Math.max(MAX_TOKENS + 1, Math.round(sketch.getDistinctCountEstimate())));
        }

        @Override
        public void clear(int groupCount) {
            tokens.clear(groupCount);
            Arrays.fill(sketches, 0, groupCount, null);
            sketchCount = 0;
        }

        @Override
        public long estimateExtraBytes() {
            return tokens.estimateExtraBytes() + sketchCount * REGISTERS;
        }

        private void addToken(int group, int token) {
            UltraLogLog sketch = sketches[group];
            if (sketch != null) {
                sketch.addToken(token);
                return;
            }
            tokens.findOrInsert(group, token);
            if (tokens.size(group) > MAX_TOKENS) {
                getOrCreateSketch(group);
            }
        }

        /** Converts the group's tokens to a sketch if it has none yet. */
        private UltraLogLog getOrCreateSketch(int group) {
            UltraLogLog sketch = sketches[group];
            if (sketch == null) {
                sketch = UltraLogLog.create(PRECISION);
                for (int i = 0; i < tokens.size(group); i++) {
                    sketch.addToken((int) tokens.getEntries(group)[i]);
                }
                tokens.clearGroup(group);
                sketches[group] = sketch;
                sketchCount++;
            }
            return sketch;
        }
    }
}
