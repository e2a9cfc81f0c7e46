package io.eventd.engine.lookup;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;
import static io.eventd.core.journal.CommitMarker.KEY_GROUP_COUNT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.event.LogPosition;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.RejectedException;
import io.eventd.core.row.Row;
import io.eventd.core.row.RowPosition;
import io.eventd.engine.operator.KeyedOperator;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.operator.RowBatch;
import io.eventd.engine.operator.RowCollector;
import io.eventd.engine.operator.VersionOrder;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.state.InMemoryKeyValueStore;
import io.eventd.engine.state.StageState;
import io.eventd.engine.watermark.NodeProgress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs all subtasks of one lookup on state in memory. The one field of a row or version is a string. */
final class LookupTestDriver implements RowCollector {
    private final InMemoryKeyValueStore catalog = new InMemoryKeyValueStore();
    private final InMemoryKeyValueStore content = new InMemoryKeyValueStore();
    private final LookupNode node;
    private final long maxBufferBytes;
    private final List<LookupOperator> operators = new ArrayList<>();
    private final List<OutputRow> output = new ArrayList<>();
    private final RowPosition position = new RowPosition();
    private final Event event = new Event(0);
    private List<NodeProgress> progress = List.of(NodeProgress.NONE, NodeProgress.NONE);

    record OutputRow(int weight, String value, String match) {}

    LookupTestDriver(String input, long maxBufferBytes) {
        this(input, maxBufferBytes, true);
    }

    /** @param input {@code events}, {@code sequenced} (which retracts) or {@code accounts} (a table) */
    LookupTestDriver(String input, long maxBufferBytes, boolean tableHasTimeField) {
        String yaml = """
                name: test
                sources:
                  events: {topics: [events], time: {field: at}}
                  accounts: {topics: [accounts], key: [id]}
                  rates: {topics: [rates], key: [currency]%s}
                streams:
                  sequenced: {from: events, sequence: {by: [id]}, fields: {index: row_number()}}
                  priced: {from: %s, lookup: {fx: {table: rates, key: [currency]}}}
                metrics:
                  total: {from: priced, values: {total: sum(fx.rate)}}
                  sequenced: {from: sequenced, values: {last: max(index)}}
                  accounts: {from: accounts, values: {n: count(*)}}
                """.formatted(tableHasTimeField ? ", time: {field: at}" : "", input);
        node = PipelinePlan.of(PipelineFile.parse(yaml, "test.yaml", Map.of())).keyedOperators().stream()
                .filter(LookupNode.class::isInstance)
                .map(LookupNode.class::cast)
                .findFirst()
                .orElseThrow();
        this.maxBufferBytes = maxBufferBytes;
        restore(1);
    }

    InMemoryKeyValueStore content() {
        return content;
    }

    /** Must directly follow {@link #advance}. */
    void restore(int parallelism) {
        operators.clear();
        for (int index = 0; index < parallelism; index++) {
            KeyGroupAssignment keyGroups = new KeyGroupAssignment(index, parallelism);
            StageState state = new StageState(catalog, content, keyGroups.firstKeyGroup(), keyGroups.lastKeyGroup());
            operators.add(new LookupOperator(
                    node,
                    new OperatorContext(node.stateName(), state, keyGroups, progress, null, maxBufferBytes, this)));
        }
    }

    /** @param value null for a deletion */
    void sendVersion(String key, long time, String value) {
        sendEntry(KeyedOperator.MATCH_INPUT, key, value == null ? -1 : 1, time, 0, String.valueOf(value));
    }

    void sendRow(String key, int weight, long time, long offset, String value) {
        sendEntry(KeyedOperator.MAIN_INPUT, key, weight, time, offset, value);
    }

    /** Returns the rows that were emitted since the previous barrier. */
    List<OutputRow> advance(long finalTime, long completeTime) {
        progress = List.of(
                new NodeProgress(finalTime, finalTime), new NodeProgress(completeTime, NodeProgress.NONE.finalTime()));
        operators.forEach(operator -> operator.advance(progress));
        List<OutputRow> rows = List.copyOf(output);
        output.clear();
        return rows;
    }

    @Override
    public void collectRow(int weight, Row row, Row match) {
        if (match != null) {
            assertThat(match.time()).isBetween(MIN_TIME, row.time());
        }
        output.add(new OutputRow(weight, readValue(row), match == null ? null : readValue(match)));
    }

    @Override
    public void collectSequenceRow(int weight, Row row, ByteReader results) {
        throw new AssertionError("A lookup emits no sequence row.");
    }

    @Override
    public void collectVersion(int weight, ByteReader key, Row row, ByteWriter order) {
        throw new AssertionError("A lookup emits no version.");
    }

    @Override
    public void rejectRow(int weight, Row row, RejectedException rejection) {
        throw new AssertionError("A lookup rejects no row.");
    }

    private void sendEntry(int inputIndex, String key, int weight, long time, long offset, String value) {
        event.topic = "topic";
        event.eventTime = time;
        event.offset = offset;
        event.lineage.clear();
        if (inputIndex == KeyedOperator.MATCH_INPUT) {
            VersionOrder.writeOrder(VersionOrder.LATEST, new Event(0), new LogPosition(), weight < 0, 0, event.lineage);
        }
        ByteWriter encodedPosition = new ByteWriter();
        position.write(event, encodedPosition);
        ByteWriter encodedRow = new ByteWriter();
        Row.writeHeader(encodedPosition, Row.NO_WATERMARK, 1, encodedRow);
        encodedRow.writeString(value);
        byte[] keyBytes = key == null ? encodedPosition.toByteArray() : key.getBytes(UTF_8);
        ByteWriter entry = new ByteWriter();
        Row row = new Row().wrap(encodedRow.array(), 0, encodedRow.size());
        RowBatch.writeEntry(ByteReader.of(keyBytes), key == null, weight, row, entry);
        int keyGroup = KeyGroupAssignment.assignKeyGroup(ByteHash.of(keyBytes, 0, keyBytes.length));
        operators
                .get(keyGroup * operators.size() / KEY_GROUP_COUNT)
                .processRows(keyGroup, inputIndex, new RowBatch().wrap(ByteReader.of(entry.toByteArray())));
    }

    private static String readValue(Row row) {
        ByteReader fields = row.openFields(new ByteReader());
        fields.readSize();
        return fields.readString();
    }
}
