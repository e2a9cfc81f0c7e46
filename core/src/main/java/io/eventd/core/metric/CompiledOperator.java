package io.eventd.core.metric;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.TableChange;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.ProjectNode;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.TableNode;
import io.eventd.core.result.RejectedException;
import io.eventd.core.row.Row;
import io.eventd.core.row.RowExpressions;
import io.eventd.core.row.RowPosition;
import io.eventd.core.stream.OperatorScope;
import io.eventd.core.stream.StreamCompiler;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.json.JsonMapper;

/** The compiled expressions that read the rows of one keyed operator. Not thread-safe: each thread compiles its own. */
public final class CompiledOperator implements RowExpressions {
    private final KeyedOperatorNode operator;
    private final RowLayouts layouts;
    private final OperatorScope scope;
    private final StreamCompiler streamCompiler;
    private final CompiledConsumers consumers;
    private final RowPosition position = new RowPosition();
    private final Event event = new Event(0);

    public CompiledOperator(PipelinePlan plan, KeyedOperatorNode operator, RowLayouts layouts) {
        this.operator = operator;
        this.layouts = layouts;
        scope = new OperatorScope(operator, (inputIndex, path) -> layouts.registerField(operator, inputIndex, path));
        streamCompiler = new StreamCompiler(operator, scope);
        // A row has no Kafka timestamp of its own.
        event.timestamp = -1;
        consumers = CompiledConsumers.compile(plan, streamCompiler, layouts, metricName -> true);
    }

    public KeyedOperatorNode operator() {
        return operator;
    }

    public CompiledConsumers consumers() {
        return consumers;
    }

    @Override
    public ExpressionCompiler getCompiler(int visibleFieldCount) {
        StreamNode rows = operator instanceof SequenceNode sequence
                ? new ProjectNode(
                        sequence, sequence.streamName(), sequence.fields().subList(0, visibleFieldCount))
                : operator;
        return streamCompiler.compile(rows).getFirst().compiler();
    }

    @Override
    public void bindResult(int callIndex, ExpressionEvaluator result) {
        scope.bindResult(callIndex, result);
    }

    @Override
    public Event loadRow(Row row, @Nullable Row match) {
        position.read(row, event);
        scope.loadRow(row, match);
        streamCompiler.beginEvent();
        return event;
    }

    /** Supplies the results of a sequence's calls for the current row. */
    public void loadResults(ByteReader results) {
        scope.loadResults(results);
    }

    /** Returns the current row's fields as a JSON object with a property for each path. A failed field is omitted. */
    public byte[] renderRow() {
        ByteWriter out = new ByteWriter();
        try (JsonGenerator json = JsonMapper.shared().createGenerator(out)) {
            json.writeStartObject();
            for (FieldPath path : listOutputPaths()) {
                try {
                    Value value = scope.resolvePath(path).evaluate(event);
                    ValueJson.write(value, json.writeName(path.toString()));
                } catch (RejectedException failedField) {
                    // The dead letter's detail describes the failure, if a consumer read this field.
                }
            }
            json.writeEndObject();
        }
        return out.toByteArray();
    }

    private List<FieldPath> listOutputPaths() {
        List<FieldPath> paths = new ArrayList<>(layouts.getFields(operator, 0));
        paths.remove(TableChange.METADATA_PATH);
        String alias = scope.alias();
        if (alias != null) {
            FieldPath aliasPath = Expression.Field.named(alias).path();
            layouts.getFields(operator, 1).forEach(path -> paths.add(aliasPath.append(path)));
        }
        return paths;
    }

    /** Registers the fields that the operator itself reads. */
    void compileOwnExpressions() {
        switch (operator) {
            case JoinNode join ->
                Optional.ofNullable(join.condition().residual()).ifPresent(getCompiler(0)::compile);
            case SequenceNode sequence ->
                sequence.calls().forEach(call -> compileOperands(call.call(), getCompiler(call.visibleFieldCount())));
            case TableNode table -> {}
            case LookupNode lookup -> {}
        }
    }

    private static void compileOperands(Expression.Call call, ExpressionCompiler compiler) {
        for (Expression operand : call.children()) {
            if (operand instanceof Expression.Call aggregate && aggregate.isAggregate()) {
                compileOperands(aggregate, compiler);
            } else {
                compiler.compile(operand);
            }
        }
    }
}
