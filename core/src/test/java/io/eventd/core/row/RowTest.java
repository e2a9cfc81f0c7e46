package io.eventd.core.row;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.metric.CompiledOperator;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.metric.EvaluatedRow;
import io.eventd.core.metric.KeyedInput;
import io.eventd.core.metric.RowLayouts;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.value.Value;
import java.lang.management.ManagementFactory;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RowTest {
    private static final Comparator<Event> POSITION_ORDER = Comparator.<Event>comparingLong(event -> event.eventTime)
            .thenComparing(event -> event.topic)
            .thenComparingInt(event -> event.partition)
            .thenComparingLong(event -> event.offset)
            .thenComparingInt(event -> event.eventIndex);

    private final RowPosition positionCodec = new RowPosition();

    @Test
    void ordersRowsLikeTheirPositionsAndRestoresThem() {
        Random random = new Random(1);
        Event decoded = new Event(0);
        for (int count = 0; count < 10_000; count++) {
            Event first = createRandomEvent(random);
            Event second = createRandomEvent(random);
            Row firstRow = createRow(first, Row.NO_WATERMARK);
            assertThat(Integer.signum(Row.compare(firstRow, createRow(second, Row.NO_WATERMARK))))
                    .isEqualTo(Integer.signum(POSITION_ORDER.compare(first, second)));
            new RowPosition().read(firstRow, decoded);
            assertThat(POSITION_ORDER.compare(first, decoded)).isZero();
        }
    }

    @Test
    void keepsStoredFormatAndReadsMissingFieldAsNull() {
        Event event = new Event(0);
        event.eventTime = 1000;
        event.topic = "t";
        event.partition = 2;
        event.offset = 300;
        Row row = createRow(
                event, 999, new Value().setText("a"), new Value().setTimestamp(5, Value.TimestampKind.INSTANT));

        assertThat(HexFormat.of().formatHex(row.array()))
                .isEqualTo("0f" + "80000000000003e8" + "7400" + "02" + "f2012c" + "00" + "0101" + "02" + "030161"
                        + "100a");
        assertThat(row.partitionWatermark()).isEqualTo(999);
        RowFields fields = new RowFields();
        fields.load(row);
        assertThat(fields.getField(1).timestampKind()).isEqualTo(Value.TimestampKind.INSTANT);
        assertThat(fields.getField(0).text()).isEqualTo("a");
        assertThat(fields.getField(2).isNull()).isTrue();
    }

    @Test
    void projectsAndReadsRowsWithoutAllocation() {
        PipelinePlan plan = PipelinePlan.of(PipelineFile.parse("""
                name: p
                source: {topics: [t]}
                streams: {pairs: {join: {next: {from: source, match: id = next.id, within: 1m}}}}
                metrics: {m: {from: pairs, by: [_topic, name], where: next is not null, values: {n: sum(v + next.v)}}}
                """, "p.yaml", Map.of()));
        CompiledSource source = CompiledSource.ofAll(plan).getFirst();
        KeyedInput input = source.consumers().keyedInputs().getFirst();
        CompiledOperator operator = new CompiledOperator(plan, input.operator(), RowLayouts.of(plan));
        CompiledMetric metric = operator.consumers().metrics().getFirst().metric();
        EvaluatedRow evaluated = metric.createRow();
        Event event = source.createEvent();
        ByteWriter bytes = new ByteWriter();
        Row row = new Row();
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int rowCount = 1_000_000;
        int matchCount = 0;

        long startBytes = threads.getCurrentThreadAllocatedBytes();
        for (int index = 0; index < rowCount; index++) {
            event.offset = index;
            for (int fieldIndex = 0; fieldIndex < event.getFieldCount(); fieldIndex++) {
                event.getField(fieldIndex).setLong(index);
            }
            input.writeKey(event, bytes.clear());
            input.writeRow(event, Row.NO_WATERMARK, bytes.clear());
            row.wrap(bytes.array(), 0, bytes.size());
            Event output = operator.loadRow(row, row);
            metric.evaluate(output, evaluated);
            matchCount += metric.matches(output) ? 1 : 0;
        }
        assertThat(threads.getCurrentThreadAllocatedBytes() - startBytes).isLessThan(rowCount);
        assertThat(matchCount).isEqualTo(rowCount);
    }

    private static Event createRandomEvent(Random random) {
        long[] numbers = {0, 1, 239, 240, 255, 256, 65_536, Integer.MAX_VALUE};
        Event event = new Event(0);
        event.eventTime = random.nextInt(3) - 1L;
        event.topic = List.of("a", "a-", "ab", "b").get(random.nextInt(4));
        event.partition = (int) numbers[random.nextInt(numbers.length)];
        event.offset = numbers[random.nextInt(numbers.length)] << (32 * random.nextInt(2));
        event.eventIndex = (int) numbers[random.nextInt(numbers.length)];
        return event;
    }

    private Row createRow(Event event, long partitionWatermark, Value... fields) {
        ByteWriter position = new ByteWriter();
        positionCodec.write(event, position);
        ByteWriter out = new ByteWriter();
        Row.writeHeader(position, partitionWatermark, fields.length, out);
        for (Value field : fields) {
            FieldCodec.write(field, out);
        }
        return new Row().wrap(out.toByteArray(), 0, out.size());
    }
}
