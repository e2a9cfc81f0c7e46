package io.eventd.engine.join;

import static io.eventd.core.journal.CommitMarker.KEY_GROUP_COUNT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.metric.CompiledOperator;
import io.eventd.core.metric.RowLayouts;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.row.FieldCodec;
import io.eventd.core.row.Row;
import io.eventd.core.row.RowFields;
import io.eventd.core.row.RowPosition;
import io.eventd.core.value.Value;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.operator.RowBatch;
import io.eventd.engine.operator.RowCollector;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.state.InMemoryKeyValueStore;
import io.eventd.engine.state.StageState;
import io.eventd.engine.watermark.NodeProgress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs all subtasks of one join on state in memory. The one field of a row is {@code v}, and the alias is {@code r}. */
final class JoinTestDriver implements RowCollector {
    /** It is written as text that is not a number. */
    static final long BAD_VALUE = -1;

    final InMemoryKeyValueStore content = new InMemoryKeyValueStore();

    /** The sum of the weights of each output row. */
    final Map<OutputRow, Integer> netOutput = new HashMap<>();

    private final InMemoryKeyValueStore catalog = new InMemoryKeyValueStore();
    private final PipelinePlan plan;
    private final JoinNode node;
    private final long maxBufferBytes;
    private final List<JoinOperator> operators = new ArrayList<>();
    private final List<OutputRow> recentOutput = new ArrayList<>();
    private final RowPosition position = new RowPosition();
    private final RowFields fields = new RowFields();
    private final Event event = new Event(0);
    private List<NodeProgress> progress = List.of(NodeProgress.NONE, NodeProgress.NONE);
    private int paddingFieldCount;

    record TestRow(long time, long offset, long value) {}

    /** @param rejection null unless it is a dead letter, which has no {@code right} */
    record OutputRow(TestRow left, TestRow right, RejectionReason rejection) {}

    /** @param settings the join's settings other than {@code from}, as entries of a YAML flow mapping */
    JoinTestDriver(String settings, boolean inputsRetract, long maxBufferBytes) {
        String yaml = """
                name: test
                source: {topics: [events], time: {field: at}}
                streams:
                  numbered: {from: source, sequence: {by: [id]}, fields: {index: row_number()}}
                  joined: {from: %1$s, join: {r: {from: %1$s, %2$s}}}
                metrics:
                  total: {from: joined, values: {total: sum(v + r.v)}}
                  numbered: {from: numbered, values: {last: max(index)}}
                """.formatted(inputsRetract ? "numbered" : "source", settings);
        plan = PipelinePlan.of(PipelineFile.parse(yaml, "test.yaml", Map.of()));
        node = plan.keyedOperators().stream()
                .filter(JoinNode.class::isInstance)
                .map(JoinNode.class::cast)
                .findFirst()
                .orElseThrow();
        this.maxBufferBytes = maxBufferBytes;
        restore(1);
    }

    /** Must directly follow {@link #advance}. */
    void restore(int parallelism) {
        operators.clear();
        for (int index = 0; index < parallelism; index++) {
            KeyGroupAssignment keyGroups = new KeyGroupAssignment(index, parallelism);
            StageState state = new StageState(catalog, content, keyGroups.firstKeyGroup(), keyGroups.lastKeyGroup());
            CompiledOperator expressions = new CompiledOperator(plan, node, RowLayouts.of(plan));
            operators.add(new JoinOperator(
                    node,
                    new OperatorContext(
                            node.stateName(), state, keyGroups, progress, expressions, maxBufferBytes, this)));
        }
    }

    /** Gives later rows and retractions one more field, as an upgrade can. */
    void appendField() {
        paddingFieldCount++;
    }

    void sendRow(int inputIndex, String key, int weight, TestRow row) {
        event.topic = "events";
        event.eventTime = row.time;
        event.offset = row.offset;
        ByteWriter encodedPosition = new ByteWriter();
        position.write(event, encodedPosition);
        ByteWriter encodedRow = new ByteWriter();
        Row.writeHeader(encodedPosition, Row.NO_WATERMARK, 1 + paddingFieldCount, encodedRow);
        FieldCodec.write(
                row.value == BAD_VALUE ? new Value().setText("x") : new Value().setLong(row.value), encodedRow);
        for (int count = 0; count < paddingFieldCount; count++) {
            FieldCodec.write(new Value(), encodedRow);
        }
        byte[] keyBytes = key == null ? encodedPosition.toByteArray() : key.getBytes(UTF_8);
        ByteWriter entry = new ByteWriter();
        Row view = new Row().wrap(encodedRow.array(), 0, encodedRow.size());
        RowBatch.writeEntry(ByteReader.of(keyBytes), key == null, weight, view, entry);
        int keyGroup = KeyGroupAssignment.assignKeyGroup(ByteHash.of(keyBytes, 0, keyBytes.length));
        operators
                .get(keyGroup * operators.size() / KEY_GROUP_COUNT)
                .processRows(keyGroup, inputIndex, new RowBatch().wrap(ByteReader.of(entry.toByteArray())));
    }

    /** Returns the rows that were emitted or retracted since the previous barrier. */
    List<OutputRow> advance(NodeProgress left, NodeProgress right) {
        recentOutput.clear();
        progress = List.of(left, right);
        operators.forEach(operator -> operator.advance(progress));
        return List.copyOf(recentOutput);
    }

    /** Advances both watermarks, and makes nothing final. */
    List<OutputRow> advance(long watermark) {
        NodeProgress input = new NodeProgress(watermark, NodeProgress.NONE.finalTime());
        return advance(input, input);
    }

    @Override
    public void collectRow(int weight, Row row, Row match) {
        addOutput(weight, new OutputRow(decodeRow(row), match == null ? null : decodeRow(match), null));
    }

    @Override
    public void rejectRow(int weight, Row row, RejectedException rejection) {
        addOutput(weight, new OutputRow(decodeRow(row), null, rejection.reason()));
    }

    @Override
    public void collectSequenceRow(int weight, Row row, ByteReader results) {
        throw new AssertionError("A join emits no sequence row.");
    }

    @Override
    public void collectVersion(int weight, ByteReader key, Row row, ByteWriter order) {
        throw new AssertionError("A join emits no version.");
    }

    private void addOutput(int weight, OutputRow row) {
        recentOutput.add(row);
        int count = netOutput.merge(row, weight, Integer::sum);
        if (count <= 0) {
            assertThat(count).as("the weight of %s", row).isZero();
            netOutput.remove(row);
        }
    }

    private TestRow decodeRow(Row row) {
        position.read(row, event);
        fields.load(row);
        Value value = fields.getField(0);
        return new TestRow(row.time(), event.offset, value.kind() == Value.Kind.TEXT ? BAD_VALUE : value.unscaled());
    }
}
