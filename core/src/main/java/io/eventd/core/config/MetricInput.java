package io.eventd.core.config;

import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The definitions upstream of a metric, against which the names in its {@code from} are resolved. A metric version
 * keeps its own, so that an upgrade can tell whether they have changed.
 */
public record MetricInput(List<SourceReference> sources, List<StreamConfig> streams) implements Serializable {
    /** Refers to the source that reads {@code topics}, whatever its current name and computed fields are. */
    public record SourceReference(String name, List<String> topics, List<NamedExpression> fields)
            implements Serializable {}

    /** Selects the sources and streams that {@code from} reads, directly or indirectly. */
    public static MetricInput select(List<String> from, List<SourceConfig> sources, List<StreamConfig> streams) {
        Set<String> names = new HashSet<>();
        Map<String, StreamConfig> streamsByName = new HashMap<>();
        streams.forEach(stream -> streamsByName.put(stream.name(), stream));
        collectUpstreamNames(from, streamsByName, names);
        return new MetricInput(
                sources.stream()
                        .filter(source -> names.contains(source.name()))
                        .map(source -> new SourceReference(source.name(), source.topics(), source.fields()))
                        .toList(),
                streams.stream().filter(stream -> names.contains(stream.name())).toList());
    }

    private static void collectUpstreamNames(
            List<String> from, Map<String, StreamConfig> streamsByName, Set<String> names) {
        for (String name : from) {
            StreamConfig stream = streamsByName.get(name);
            if (names.add(name) && stream != null) {
                collectUpstreamNames(stream.listInputNames(), streamsByName, names);
            }
        }
    }

    /** Returns true if {@code configs} include all of these sources. */
    public boolean isAvailableFrom(List<SourceConfig> configs) {
        return sources.stream()
                .allMatch(reference -> configs.stream().anyMatch(source -> source.readsAnyOf(reference.topics())));
    }

    public List<String> listTopics() {
        return sources.stream().flatMap(source -> source.topics().stream()).toList();
    }

    public boolean readsFrom(SourceConfig source) {
        return sources.stream().anyMatch(reference -> source.readsAnyOf(reference.topics()));
    }
}
