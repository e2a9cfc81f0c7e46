package io.eventd.core.metric;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.TableChange;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.TableNode;
import io.eventd.core.result.RejectedException;
import io.eventd.core.row.FieldCodec;
import io.eventd.core.row.Row;
import io.eventd.core.row.RowPosition;
import io.eventd.core.stream.RowCursor;
import io.eventd.core.stream.RowStream;
import io.eventd.core.stream.StreamCompiler;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Iterates over the rows that one event gives one input of a keyed operator, path by path, and serializes their keys and
 * projected fields. Not thread-safe.
 */
public final class KeyedInput implements RowCursor {
    private static final int ONLY_PATH = -1;

    private final KeyedOperatorNode operator;
    private final int inputIndex;
    private final Path[] paths;
    private final String keyDescription;
    private final RowPosition positionCodec = new RowPosition();
    private final ByteWriter position = new ByteWriter();
    private int pathIndex;
    private int rowIndex;

    /** @param ordinal the path's index among those of all origins, or {@link #ONLY_PATH} */
    @SuppressWarnings("ArrayRecordComponent") // Private, and never compared.
    private record Path(int ordinal, RowStream rows, CompiledExpression[] key, ExpressionEvaluator[] fields) {}

    KeyedInput(KeyedOperatorNode operator, int inputIndex, List<FieldPath> fields, StreamCompiler streamCompiler) {
        this.operator = operator;
        this.inputIndex = inputIndex;
        keyDescription = "the key of " + operator.streamName();
        StreamNode input = operator.inputs().get(inputIndex);
        List<StreamNode> pathOrigins = streamPathOrigins(input).toList();
        int[] ordinals = IntStream.range(0, pathOrigins.size())
                .filter(ordinal -> pathOrigins.get(ordinal).equals(streamCompiler.origin()))
                .toArray();
        paths = new Path[ordinals.length];
        Arrays.setAll(paths, index -> {
            RowStream rows = streamCompiler.compile(input).get(index);
            return new Path(
                    pathOrigins.size() == 1 ? ONLY_PATH : ordinals[index],
                    rows,
                    listKeyExpressions().stream().map(rows.compiler()::compile).toArray(CompiledExpression[]::new),
                    fields.stream().map(field -> resolveField(rows, field)).toArray(ExpressionEvaluator[]::new));
        });
    }

    private static ExpressionEvaluator resolveField(RowStream rows, FieldPath field) {
        return field.equals(TableChange.METADATA_PATH)
                ? event -> event.getTableChange().encodeMetadata()
                : rows.resolvePath(field);
    }

    private static Stream<StreamNode> streamPathOrigins(StreamNode node) {
        return node instanceof SourceNode || node instanceof KeyedOperatorNode
                ? Stream.of(node)
                : node.inputs().stream().flatMap(KeyedInput::streamPathOrigins);
    }

    /** A table's keys come from its decoder, and its lookups receive each version under that key. */
    private List<Expression> listKeyExpressions() {
        return switch (operator) {
            case TableNode table -> List.of();
            case LookupNode lookup -> isTableVersions() ? List.of() : lookup.key();
            case JoinNode join ->
                inputIndex == 0 ? join.condition().leftKey() : join.condition().rightKey();
            case SequenceNode sequence -> sequence.by();
        };
    }

    public KeyedOperatorNode operator() {
        return operator;
    }

    public int inputIndex() {
        return inputIndex;
    }

    /** Returns true for the input of a lookup that receives the versions of its table, under the table's own keys. */
    public boolean isTableVersions() {
        return operator instanceof LookupNode && inputIndex == 1;
    }

    public boolean hasAtMostOneRowPerEvent() {
        return paths.length == 1 && !paths[0].rows.isUnnested();
    }

    @Override
    public void rewind() {
        beginPath(0);
    }

    @Override
    public boolean advance(Event event) {
        while (!paths[pathIndex].rows.cursor().advance(event)) {
            if (pathIndex + 1 == paths.length) {
                return false;
            }
            beginPath(pathIndex + 1);
        }
        rowIndex++;
        return true;
    }

    private void beginPath(int index) {
        pathIndex = index;
        rowIndex = -1;
        paths[index].rows.cursor().rewind();
    }

    /**
     * Appends the current row's key, and returns false if a part of it is null.
     *
     * @throws RejectedException if the key cannot be evaluated, or is too long
     */
    public boolean writeKey(Event event, ByteWriter out) {
        return GroupKeyCodec.encode(paths[pathIndex].key, event, keyDescription, out);
    }

    /** Evaluates the key of each of the event's rows without sending it, and returns true if there is a row. */
    public boolean evaluateKeys(Event event) {
        boolean hasRow = false;
        for (rewind(); advance(event); hasRow = true) {
            writeKey(event, new ByteWriter());
        }
        return hasRow;
    }

    /** Appends the current {@link Row}. A field that cannot be evaluated is written as its error. */
    public void writeRow(Event event, long partitionWatermark, ByteWriter out) {
        Path path = paths[pathIndex];
        positionCodec.writeWithoutLineage(event, position.clear());
        if (path.ordinal != ONLY_PATH) {
            RowPosition.writeNumber(path.ordinal, position);
        }
        RowPosition.writeLineage(event, position);
        if (path.rows.isUnnested()) {
            RowPosition.writeNumber(rowIndex, position);
        }
        Row.writeHeader(position, partitionWatermark, path.fields.length, out);
        for (ExpressionEvaluator field : path.fields) {
            try {
                FieldCodec.write(field.evaluate(event), out);
            } catch (RejectedException error) {
                FieldCodec.writeError(error, out);
            }
        }
    }
}
