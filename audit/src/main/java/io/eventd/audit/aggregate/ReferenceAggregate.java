package io.eventd.audit.aggregate;

import io.eventd.audit.sort.ExternalSorter;
import io.eventd.audit.sort.OrderedEncoding;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueComparator;
import io.eventd.core.value.ValueText;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A naive implementation of one aggregate function. It receives events ordered by time, topic, partition and offset.
 */
public interface ReferenceAggregate {
    void add(List<Value> arguments);

    /** Called once, after the last event. */
    BoundedValue getResult();

    /** Passes each different row once, closes {@code rows}, and returns the number of different rows. */
    private static long consumeDistinctRows(ExternalSorter rows, Consumer<byte[]> consumer) {
        long count = 0;
        byte[] previous = null;
        for (Iterator<byte[]> sorted = rows.sortRows(); sorted.hasNext(); ) {
            byte[] row = sorted.next();
            if (!Arrays.equals(row, previous)) {
                consumer.accept(row);
                count++;
            }
            previous = row;
        }
        rows.close();
        return count;
    }

    class Count implements ReferenceAggregate {
        private long count;

        @Override
        public void add(List<Value> arguments) {
            count++;
        }

        @Override
        public BoundedValue getResult() {
            return BoundedValue.ofExact(BigDecimal.valueOf(count));
        }
    }

    final class CountIf extends Count {
        @Override
        public void add(List<Value> arguments) {
            if (arguments.getFirst().isTrue()) {
                super.add(arguments);
            }
        }
    }

    class Sum implements ReferenceAggregate {
        BigDecimal sum = BigDecimal.ZERO;
        long count;

        @Override
        public void add(List<Value> arguments) {
            sum = sum.add(arguments.getFirst().number());
            count++;
        }

        @Override
        public BoundedValue getResult() {
            return count == 0 ? BoundedValue.ofNull() : BoundedValue.ofExact(sum);
        }
    }

    final class Average extends Sum {
        @Override
        public BoundedValue getResult() {
            return count == 0
                    ? BoundedValue.ofNull()
                    : BoundedValue.ofExact(sum.divide(BigDecimal.valueOf(count), MathContext.DECIMAL64));
        }
    }

    final class DistinctSum extends Sum {
        private final ExternalSorter values;
        private final ByteWriter row = new ByteWriter();

        DistinctSum(ExternalSorter values) {
            this.values = values;
        }

        @Override
        public void add(List<Value> arguments) {
            row.clear()
                    .writeString(
                            arguments.getFirst().number().stripTrailingZeros().toString());
            values.add(row);
        }

        @Override
        public BoundedValue getResult() {
            consumeDistinctRows(
                    values,
                    value -> super.add(List.of(new Value()
                            .setNumber(new BigDecimal(ByteReader.of(value).readString())))));
            return super.getResult();
        }
    }

    final class BooleanReduction implements ReferenceAggregate {
        private final BinaryOperator<Boolean> operator;
        private @Nullable Boolean result;

        BooleanReduction(BinaryOperator<Boolean> operator) {
            this.operator = operator;
        }

        @Override
        public void add(List<Value> arguments) {
            boolean condition = arguments.getFirst().isTrue();
            result = result == null ? condition : operator.apply(result, condition);
        }

        @Override
        public BoundedValue getResult() {
            return result == null ? BoundedValue.ofNull() : BoundedValue.ofExact(new Value().setBoolean(result));
        }
    }

    /** Returns the first argument of the event that is selected by its last argument. */
    final class ArgMinMax implements ReferenceAggregate {
        private final Comparator<Value> comparator;
        private final IntPredicate shouldReplace;
        private @Nullable List<Value> selected;

        /** @param shouldReplace receives the comparison of a later event with the selected one */
        ArgMinMax(IntPredicate shouldReplace) {
            this(ValueComparator::compare, shouldReplace);
        }

        ArgMinMax(Comparator<Value> comparator, IntPredicate shouldReplace) {
            this.comparator = comparator;
            this.shouldReplace = shouldReplace;
        }

        @Override
        public void add(List<Value> arguments) {
            int sortKeyIndex = arguments.size() - 1;
            if (selected == null
                    || shouldReplace.test(
                            comparator.compare(arguments.get(sortKeyIndex), selected.get(sortKeyIndex)))) {
                selected = arguments;
            }
        }

        @Override
        public BoundedValue getResult() {
            return selected == null ? BoundedValue.ofNull() : BoundedValue.ofExact(selected.getFirst());
        }
    }

    final class LastNDistinct implements ReferenceAggregate {
        private final int limit;
        private final SequencedMap<String, Value> oldestFirst = new LinkedHashMap<>();

        LastNDistinct(int limit) {
            this.limit = limit;
        }

        @Override
        public void add(List<Value> arguments) {
            String text = ValueText.of(arguments.getFirst());
            oldestFirst.putLast(text, arguments.getFirst());
            if (oldestFirst.size() > limit) {
                oldestFirst.pollFirstEntry();
            }
        }

        @Override
        public BoundedValue getResult() {
            List<Value> values = List.copyOf(oldestFirst.reversed().values());
            return values.isEmpty()
                    ? BoundedValue.ofNull()
                    : BoundedValue.ofExact(JsonPayloads.toValue(JsonPayloads.NODES
                            .arrayNode()
                            .addAll(values.stream().map(JsonPayloads::toNode).toList())));
        }
    }

    final class DistinctCount implements ReferenceAggregate {
        /** Up to this cardinality, the sketch is exact except for hash collisions. */
        private static final int MAX_EXACT_CARDINALITY = 1024;

        private static final int MAX_HASH_COLLISIONS = 2;

        /** Over five times the sketch's standard error. */
        private static final double MAX_RELATIVE_ERROR = 0.05;

        private final ExternalSorter values;
        private final boolean exact;
        private final ByteWriter text = new ByteWriter();
        private final ByteWriter row = new ByteWriter();

        DistinctCount(ExternalSorter values, boolean exact) {
            this.values = values;
            this.exact = exact;
        }

        @Override
        public void add(List<Value> arguments) {
            row.clear();
            arguments.forEach(argument -> {
                ValueText.write(argument, text.clear());
                row.writeBlock(text);
            });
            values.add(row);
        }

        @Override
        public BoundedValue getResult() {
            long count = consumeDistinctRows(values, _ -> {});
            if (exact || count < 2) {
                return BoundedValue.ofExact(BigDecimal.valueOf(count));
            }
            long upperError = count <= MAX_EXACT_CARDINALITY ? 0 : (long) Math.ceil(count * MAX_RELATIVE_ERROR);
            long lowerError = Math.min(count - 1, Math.max(upperError, MAX_HASH_COLLISIONS));
            return BoundedValue.ofRange(
                    BigDecimal.valueOf(count),
                    BigDecimal.valueOf(count - lowerError),
                    BigDecimal.valueOf(count + upperError));
        }
    }

    final class Percentile implements ReferenceAggregate {
        private static final BigDecimal MAX_RELATIVE_ERROR = new BigDecimal("0.008");

        private final ExternalSorter values;
        private final BigDecimal fraction;
        private final ArgMinMax min = new ArgMinMax(order -> order < 0);
        private final ArgMinMax max = new ArgMinMax(order -> order > 0);
        private final ByteWriter row = new ByteWriter();
        private long count;

        Percentile(ExternalSorter values, BigDecimal fraction) {
            this.values = values;
            this.fraction = fraction;
        }

        /** Sorts the numbers as doubles, whose rounding error is far below the sketch's error. */
        @Override
        public void add(List<Value> arguments) {
            long bits = Double.doubleToLongBits(arguments.getFirst().number().doubleValue());
            OrderedEncoding.writeLong(row.clear(), bits < 0 ? bits ^ Long.MAX_VALUE : bits);
            arguments.getFirst().write(row);
            values.add(row);
            min.add(arguments);
            max.add(arguments);
            count++;
        }

        @Override
        public BoundedValue getResult() {
            long rank = fraction.multiply(BigDecimal.valueOf(count))
                    .setScale(0, RoundingMode.CEILING)
                    .longValue();
            try (values) {
                if (rank <= 1 || rank == count) {
                    return (rank <= 1 ? min : max).getResult();
                }
                Iterator<byte[]> sorted = values.sortRows();
                for (long skipped = 1; skipped < rank; skipped++) {
                    sorted.next();
                }
                ByteReader selectedRow = ByteReader.of(sorted.next());
                OrderedEncoding.readLong(selectedRow);
                BigDecimal exact = new Value().read(selectedRow).number();
                BigDecimal error = exact.abs().multiply(MAX_RELATIVE_ERROR);
                return BoundedValue.ofRange(exact, exact.subtract(error), exact.add(error));
            }
        }
    }
}
