package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.time.TimestampSyntax;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Drives one aggregate call the way a metric does. */
final class AggregateCallDriver {
    /** An event with its arguments: null, a Boolean, a BigDecimal, a String or a Value. */
    record Row(Object value, Object rank, long time, String topic, int partition, long offset) {
        static final Comparator<Row> ORDER = Comparator.comparingLong(Row::time)
                .thenComparing(Row::topic)
                .thenComparingInt(Row::partition)
                .thenComparingLong(Row::offset);

        static Row of(Object value, long time) {
            return new Row(value, value, time, "t", 0, time);
        }
    }

    private final AggregateFunctions.Signature signature;
    private final AggregateFunction function;

    private AggregateCallDriver(String name, String constant) {
        signature = AggregateFunctions.findSignature(name).orElseThrow();
        function = signature
                .factory()
                .apply(
                        signature.constantCount() == 0 ? List.of() : List.of(toValue(new BigDecimal(constant))),
                        new TimestampSyntax(ZoneOffset.ofHours(8), null));
    }

    static AggregateCallDriver of(String name) {
        return of(name, name.equals("recent") ? "3" : "0.5");
    }

    static AggregateCallDriver of(String name, String constant) {
        return new AggregateCallDriver(name, constant);
    }

    long maxResultBytes() {
        return function.maxResultBytes();
    }

    Accumulators createAccumulators(int groupCount) {
        Accumulators state = function.createAccumulators();
        state.ensureCapacity(groupCount);
        return state;
    }

    Accumulators createRetractableAccumulators() {
        Accumulators state = function.createRetractableAccumulators();
        state.ensureCapacity(1);
        return state;
    }

    Accumulators accumulate(List<Row> rows) {
        Accumulators state = createAccumulators(1);
        rows.forEach(row -> add(state, 0, row));
        return state;
    }

    void add(Accumulators state, int group, Row row) {
        add(state, group, row, 1);
    }

    void add(Accumulators state, int group, Row row, int weight) {
        Value[] arguments = switch (signature.parameters()) {
            case VALUE_AND_RANK -> new Value[] {toValue(row.value()), toValue(row.rank())};
            case VALUE, OPTIONAL_VALUE, TUPLE, CONDITION -> new Value[] {toValue(row.value())};
        };
        Event event = new Event(0);
        event.eventTime = row.time();
        event.topic = row.topic();
        event.partition = row.partition();
        event.offset = row.offset();
        event.weight = weight;
        if (function.validateArguments(arguments)) {
            state.add(group, arguments, event);
        }
    }

    String aggregateValues(Object... values) {
        return formatResult(
                accumulate(IntStream.range(0, values.length)
                        .mapToObj(i -> Row.of(values[i], i))
                        .toList()),
                0);
    }

    static String formatResult(Accumulators state, int group) {
        Value result = new Value().setText("stale");
        state.getResult(group, result);
        if (result.timestampKind() != Value.TimestampKind.NONE) {
            return result.timestampKind() + " " + result.unscaled();
        }
        return result.kind() == Value.Kind.TEXT ? '"' + result.text() + '"' : ValueText.of(result);
    }

    static byte[] serialize(Accumulators state, int group) {
        ByteWriter out = new ByteWriter();
        state.write(group, out);
        return out.toByteArray();
    }

    private static Value toValue(Object object) {
        if (object instanceof Value value) {
            return new Value().set(value);
        }
        if (object instanceof Number number) {
            return new Value().setNumber(new BigDecimal(number.toString()));
        }
        if (object instanceof Boolean flag) {
            return new Value().setBoolean(flag);
        }
        return object == null ? new Value() : new Value().setText((String) object);
    }
}
