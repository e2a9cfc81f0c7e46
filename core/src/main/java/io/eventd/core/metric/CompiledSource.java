package io.eventd.core.metric;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Metric;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.EventScope;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.ProjectNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.stream.StreamCompiler;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The compiled expressions of one source and of the plan nodes that read it. They share one event layout, so each field
 * is decoded once. Not thread-safe: each thread compiles its own.
 */
public final class CompiledSource {
    private final SourceConfig config;
    private final StreamCompiler streamCompiler;
    private final @Nullable ExpressionEvaluator timeField;
    private final CompiledExpression[] dedupeFields;
    private final CompiledConsumers consumers;
    private final List<FieldPath> fields;

    /** Compiles only the metrics that {@code includesMetric} selects by name, so that only their fields are decoded. */
    public CompiledSource(PipelinePlan plan, RowLayouts layouts, SourceNode source, Predicate<String> includesMetric) {
        config = source.config();
        streamCompiler = new StreamCompiler(source);
        ExpressionCompiler compiler = streamCompiler
                .compile(new ProjectNode(source, source.name(), config.fields()))
                .getFirst()
                .compiler();
        String timeFieldName = source.time().field();
        timeField = timeFieldName == null ? null : compileTimeField(Field.parse(timeFieldName), compiler);
        dedupeFields = plan.findDedupe(source).stream()
                .flatMap(dedupe -> dedupe.fields().stream())
                .map(Field::parse)
                .map(compiler::compile)
                .toArray(CompiledExpression[]::new);
        consumers = CompiledConsumers.compile(plan, streamCompiler, layouts, includesMetric);
        fields = streamCompiler.eventScope().fields();
    }

    /** Unless it is computed, the time field is read from the payload, even if it has the name of a built-in field. */
    private ExpressionEvaluator compileTimeField(Field field, ExpressionCompiler compiler) {
        if (config.fields().stream().noneMatch(computed -> field.path().startsWith(computed.name()))) {
            return new ExpressionEvaluator.FieldAccess(
                    streamCompiler.eventScope().registerField(field.path()));
        }
        CompiledExpression computedTime = compiler.compile(field);
        return event -> {
            beginEvent();
            return computedTime.evaluate(event);
        };
    }

    public static CompiledSource of(PipelinePlan plan, SourceNode source) {
        return of(plan, RowLayouts.of(plan), source);
    }

    public static CompiledSource of(PipelinePlan plan, RowLayouts layouts, SourceNode source) {
        return new CompiledSource(plan, layouts, source, metricName -> true);
    }

    public static List<CompiledSource> ofAll(PipelinePlan plan) {
        return ofAll(plan, RowLayouts.of(plan));
    }

    static List<CompiledSource> ofAll(PipelinePlan plan, RowLayouts layouts) {
        return plan.sources().stream().map(source -> of(plan, layouts, source)).toList();
    }

    /** Reports all errors in a metric's expressions, and returns an upper bound on the size of one of its records. */
    public static long validateMetric(Metric metric, TimeSettings time, CompiledMetric.ErrorCollector errors) {
        return new CompiledMetric(metric, new ExpressionCompiler(new EventScope(), time), time, errors)
                .computeMaxResultBytes();
    }

    public SourceConfig config() {
        return config;
    }

    /** Reads the value of {@code time.field} from the decoded fields. Null if event time is the record's timestamp. */
    public @Nullable ExpressionEvaluator timeField() {
        return timeField;
    }

    /** The fields to decode, by their index in an {@link Event}. */
    public List<FieldPath> fields() {
        return fields;
    }

    /** See {@link StreamCompiler#findUnnestOnlyFields}. */
    public Map<Integer, List<FieldPath>> findUnnestOnlyFields() {
        return streamCompiler.findUnnestOnlyFields();
    }

    public Event createEvent() {
        return new Event(fields.size());
    }

    /** Returns {@link #fields()} and the paths that are read inside unnested arrays, which the input should have. */
    public List<FieldPath> listReferencedPaths() {
        return Stream.concat(fields.stream(), streamCompiler.listElementPaths().stream())
                .filter(path -> !path.segments().isEmpty())
                .distinct()
                .toList();
    }

    public CompiledConsumers consumers() {
        return consumers;
    }

    /** The metrics that read this source through stateless steps only, in plan order. */
    public List<CompiledMetric> metrics() {
        return consumers.metrics().stream()
                .map(CompiledConsumers.MetricConsumer::metric)
                .toList();
    }

    /** Discards the computed values of the previous event. It must be called before metrics evaluate the next one. */
    public void beginEvent() {
        streamCompiler.beginEvent();
    }

    /**
     * Appends the event's dedupe id, encoded like a group key.
     *
     * @return false if the source has no {@code dedupe} or a field of the id is null; {@code out} is then undefined
     * @throws io.eventd.core.result.RejectedException if the id is too long
     */
    public boolean writeDedupeId(Event event, ByteWriter out) {
        beginEvent();
        return dedupeFields.length > 0 && GroupKeyCodec.encode(dedupeFields, event, "the id for dedupe", out);
    }
}
