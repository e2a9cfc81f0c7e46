package io.eventd.core.plan;

import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.StreamConfig;
import io.eventd.core.expression.PluginCallPinner;
import io.eventd.core.expression.PluginFunctions;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.MetricVersion;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The plugin functions and the models that some definitions call.
 *
 * @param functions each as {@code name@version}
 */
public record PluginRequirements(List<String> functions, List<String> modelDigests) {
    public static PluginRequirements of(Pipeline pipeline) {
        return collect(concat(
                pipeline.sources().stream().flatMap(source -> streamTexts(source.fields())),
                pipeline.streams().stream().flatMap(PluginRequirements::streamTexts),
                pipeline.metrics().stream().flatMap(PluginRequirements::streamTexts)));
    }

    /** Every source and stream of an epoch is upstream of one of its metric versions. */
    public static PluginRequirements of(List<DefinitionEpoch> epochs) {
        return collect(epochs.stream()
                .flatMap(epoch -> epoch.metricVersions().stream())
                .flatMap(PluginRequirements::streamTexts));
    }

    public static PluginRequirements of(MetricVersion version) {
        return collect(streamTexts(version));
    }

    /** Returns the functions that no plugin provides in the required version. Their calls evaluate to null. */
    public List<String> findMissingFunctions() {
        if (functions.isEmpty()) {
            return functions;
        }
        List<String> provided = PluginFunctions.load().listPinnedNames();
        return functions.stream().filter(name -> !provided.contains(name)).toList();
    }

    private static PluginRequirements collect(Stream<String> expressions) {
        List<String> texts = expressions.distinct().toList();
        return new PluginRequirements(
                texts.stream()
                        .flatMap(PluginCallPinner::findPinnedFunctions)
                        .distinct()
                        .toList(),
                texts.stream()
                        .flatMap(PluginCallPinner::findModelDigests)
                        .distinct()
                        .toList());
    }

    private static Stream<String> streamTexts(MetricVersion version) {
        return concat(
                version.input().sources().stream().flatMap(source -> streamTexts(source.fields())),
                version.input().streams().stream().flatMap(PluginRequirements::streamTexts),
                streamTexts(version.metric()));
    }

    private static Stream<String> streamTexts(Metric metric) {
        return concat(
                Stream.ofNullable(metric.where()),
                metric.by().stream(),
                streamTexts(metric.values()),
                Stream.ofNullable(metric.having()));
    }

    private static Stream<String> streamTexts(StreamConfig stream) {
        return concat(
                Stream.ofNullable(stream.unnest()).map(NamedExpression::expression),
                stream.lookups().stream().flatMap(lookup -> lookup.key().stream()),
                stream.joins().stream().map(StreamConfig.Join::match),
                Stream.ofNullable(stream.sequence()).flatMap(sequence -> sequence.by().stream()),
                streamTexts(stream.fields()),
                Stream.ofNullable(stream.where()));
    }

    private static Stream<String> streamTexts(List<NamedExpression> expressions) {
        return expressions.stream().map(NamedExpression::expression);
    }

    @SafeVarargs
    private static Stream<String> concat(Stream<String>... streams) {
        return Stream.of(streams).flatMap(Function.identity());
    }
}
