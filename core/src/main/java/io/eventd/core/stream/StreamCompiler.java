package io.eventd.core.stream;

import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.EventScope;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.expression.Operator;
import io.eventd.core.json.JsonPathReader;
import io.eventd.core.plan.DedupeNode;
import io.eventd.core.plan.FilterNode;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.ProjectNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.UnionNode;
import io.eventd.core.plan.UnnestNode;
import io.eventd.core.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Compiles the stateless steps downstream of one node, the origin. Each step is compiled once for each path from the
 * origin, and all consumers of that path share it. Not thread-safe.
 */
public final class StreamCompiler {
    private final StreamNode origin;
    private final TimeSettings time;

    /** The texts that read as null inside an array element or a computed value. */
    private final List<String> nullLiterals;

    private final RowVersion originVersion = new RowVersion();
    private final EventScope eventScope = new EventScope();
    private final Set<FieldPath> elementPaths = new LinkedHashSet<>();
    private final List<Unnest> unnests = new ArrayList<>();
    private final RowStream originStream;
    private final Map<StreamNode, List<RowStream>> streamsByNode = new HashMap<>();

    public StreamCompiler(SourceNode origin) {
        this(origin, RowScope.Input::new);
    }

    public StreamCompiler(KeyedOperatorNode origin, OperatorScope scope) {
        this(origin, unusedEventScope -> scope);
    }

    private StreamCompiler(StreamNode origin, Function<EventScope, RowScope> scopeFactory) {
        this.origin = origin;
        time = origin.time();
        nullLiterals = origin.rowSources().getFirst().config().format() instanceof SourceConfig.Format.Json json
                ? json.nulls()
                : List.of();
        originStream = createStream(scopeFactory.apply(eventScope), originVersion, new SingleRowCursor());
    }

    public StreamNode origin() {
        return origin;
    }

    /** Assigns the indexes of a source's fields. */
    public EventScope eventScope() {
        return eventScope;
    }

    /** Returns the origin's paths that are read inside unnested arrays, with index 0 for the element. */
    public List<FieldPath> listElementPaths() {
        return List.copyOf(elementPaths);
    }

    /** Returns, by field index, the element paths of each source field that one {@code unnest} reads and nothing else. */
    public Map<Integer, List<FieldPath>> findUnnestOnlyFields() {
        Map<Integer, List<FieldPath>> pathsByField = new HashMap<>();
        for (Unnest unnest : unnests) {
            unnest.findArrayFieldIndex().ifPresent(fieldIndex -> pathsByField.put(fieldIndex, unnest.listPaths()));
        }
        pathsByField.keySet().removeIf(eventScope::isFieldShared);
        return pathsByField;
    }

    /** Discards all cached values. It must be called before expressions are evaluated on another event. */
    public void beginEvent() {
        originVersion.increment();
    }

    /** Returns a stream for each path from the origin to {@code node}, in the order of each {@code from}. */
    public List<RowStream> compile(StreamNode node) {
        List<RowStream> streams = streamsByNode.get(node);
        if (streams == null) {
            streams = node.equals(origin) ? List.of(originStream) : compileStep(node);
            streamsByNode.put(node, streams);
        }
        return streams;
    }

    private List<RowStream> compileStep(StreamNode node) {
        return switch (node) {
            case SourceNode otherSource -> List.of();
            case KeyedOperatorNode otherOrigin -> List.of();
            case UnionNode union ->
                union.inputs().stream()
                        .flatMap(input -> compile(input).stream())
                        .toList();
            case DedupeNode dedupe -> compile(dedupe.input());
            case ProjectNode project -> mapStreams(project.input(), input -> addFields(input, project.fields()));
            case UnnestNode unnest -> mapStreams(unnest.input(), input -> addUnnest(input, unnest.element()));
            case FilterNode filter -> mapStreams(filter.input(), input -> addFilter(input, filter.condition()));
        };
    }

    private List<RowStream> mapStreams(StreamNode input, UnaryOperator<RowStream> step) {
        return compile(input).stream().map(step).toList();
    }

    /** Each field sees the input and the fields before it. */
    private RowStream addFields(RowStream input, List<NamedExpression> fields) {
        RowStream stream = input;
        for (NamedExpression field : fields) {
            RowScope scope = new ComputedFieldScope(stream, field, new JsonPathReader(nullLiterals));
            stream = createStream(scope, input.rowVersion, input.cursor());
        }
        return stream;
    }

    private RowStream addUnnest(RowStream input, NamedExpression element) {
        Unnest unnest = new Unnest(input, element, new JsonPathReader(nullLiterals), elementPaths::add);
        unnests.add(unnest);
        return createStream(unnest, unnest.rowVersion, unnest);
    }

    private RowStream addFilter(RowStream input, String conditionText) {
        CompiledExpression condition = input.compiler().compileCondition(Expression.parse(conditionText));
        Value result = new Value();
        ExpressionEvaluator cachedCondition =
                new CachedEvaluator(event -> result.setBoolean(condition.isTrue(event)), input.rowVersion);
        return createStream(input.scope, input.rowVersion, new FilterCursor(input.cursor(), cachedCondition));
    }

    private RowStream createStream(RowScope scope, RowVersion rowVersion, RowCursor cursor) {
        ExpressionCompiler.Scope compilerScope = new ExpressionCompiler.Scope() {
            @Override
            public ExpressionEvaluator resolveField(Expression.Field field) {
                return scope.resolvePath(field.path());
            }

            @Override
            public ExpressionEvaluator resolveAggregate(Expression.Call call) {
                return eventScope.resolveAggregate(call);
            }

            @Override
            public ExpressionEvaluator resolveSequenceCall(Expression.Call call) {
                return scope.findSequenceResult(call, 0).orElseGet(() -> eventScope.resolveSequenceCall(call));
            }

            @Override
            public Optional<ExpressionEvaluator> findPrecomputed(Expression expression) {
                return compileAliasNullTest(expression, scope);
            }
        };
        boolean unnested = !rowVersion.equals(originVersion);
        return new RowStream(scope, rowVersion, unnested, cursor, new ExpressionCompiler(compilerScope, time));
    }

    /** Compiles {@code alias is null} as {@code alias._time is null}, so that the matched event is not decoded whole. */
    private Optional<ExpressionEvaluator> compileAliasNullTest(Expression expression, RowScope scope) {
        if (origin instanceof KeyedOperatorNode
                && expression instanceof Expression.Operation(Operator operator, List<Expression> operands)
                && operator == Operator.IS_NULL
                && operands.getFirst() instanceof Expression.Field(FieldPath path)
                && scope.findInputPath(path)
                        .filter(originPath -> Aliases.isAlias(origin, originPath))
                        .isPresent()) {
            ExpressionEvaluator matchTime = scope.resolvePath(path.append(EventScope.TIME.path()));
            Value result = new Value();
            return Optional.of(
                    event -> result.setBoolean(matchTime.evaluate(event).isNull()));
        }
        return Optional.empty();
    }
}
