package io.eventd.core.pipelinefile;

import io.eventd.core.NameSuggester;
import io.eventd.core.config.MetricInput;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.StreamConfig;
import io.eventd.core.journal.OperatorMetadata;
import io.eventd.core.plan.PlanBuilder;
import io.eventd.core.plan.StreamNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Parses the sources, the streams and each {@code from}, and checks that they form an acyclic graph. */
final class InputGraphParser {
    /** A metric is compiled once for each path from a source, and each union can multiply their number. */
    private static final int MAX_PATHS = 256;

    private static final String TOO_MANY_PATHS =
            "has more than " + MAX_PATHS + " paths from the sources; use fewer nested unions and joins";
    private static final int MAX_STREAM_DEPTH = 32;

    /** In a chain, each of them adds a shuffle and its network buffers. */
    private static final int MAX_KEYED_STEPS = 32;

    private final Map<String, ConfigNode> nodesByName = new LinkedHashMap<>();
    private final List<SourceConfig> sources = new ArrayList<>();

    /** In topological order. */
    private final Map<String, StreamConfig> streams = new LinkedHashMap<>();

    private final Map<String, Integer> pathCounts = new HashMap<>();
    private final Map<String, Integer> depths = new HashMap<>();
    private final Set<String> readNames = new HashSet<>();
    private final List<String> pendingStreamNames = new ArrayList<>();
    private int keyedStepCount;
    private boolean hasInvalidReference;

    InputGraphParser(ConfigNode root) {
        if (root.get("sources").isPresent()) {
            root.get("source").rejectIfPresent("cannot be combined with sources; move it there, under a name");
            root.get("sources")
                    .requireValue("sources: {orders: {topics: [orders]}}")
                    .getEntries()
                    .forEach(this::parseSource);
        }
        if (sources.isEmpty()) {
            ConfigNode source = root.get("sources").isPresent() ? root.get("sources") : root.get("source");
            parseSource(SourceConfig.DEFAULT_NAME, source.requireValue("source: {topics: [events]}"));
        }
        root.get("streams").getEntries().forEach((name, stream) -> {
            if (declareName(name, stream)) {
                stream.rejectUnknownKeys(StreamConfigParser.SETTINGS);
            }
        });
        nodesByName.keySet().forEach(this::parseStream);
    }

    List<SourceConfig> getSources() {
        return List.copyOf(sources);
    }

    /** Returns the streams in topological order. */
    List<StreamConfig> getStreams() {
        return List.copyOf(streams.values());
    }

    /** Returns the node that declares a source or a stream. */
    ConfigNode getNode(String name) {
        return Objects.requireNonNull(nodesByName.get(name), name);
    }

    /** Returns the plan node that produces the rows of a result of {@link #parseFrom}. */
    StreamNode createPlanNode(List<String> from) {
        return new PlanBuilder(sources, OperatorMetadata.EMPTY)
                .addUnion(from, MetricInput.select(from, sources, getStreams()));
    }

    /** Returns valid names, and at least one. After an error they are a substitute, so that validation can continue. */
    List<String> parseFrom(ConfigNode from) {
        if (from.isPresent()) {
            List<String> names = parseInputNames(
                    from.requireValue("from: " + sources.getFirst().name()));
            if (!names.isEmpty()) {
                return names;
            }
        } else if (sources.size() > 1) {
            from.reportError(
                    "is missing; with several sources, name one or more of " + String.join(", ", nodesByName.keySet()));
            hasInvalidReference = true;
        }
        readNames.add(sources.getFirst().name());
        return List.of(sources.getFirst().name());
    }

    /** Returns those of the listed names that are valid. */
    List<String> parseInputNames(ConfigNode list) {
        List<String> names = new ArrayList<>();
        for (ConfigNode item : list.getItems()) {
            item.requireValue("from: [orders, refunds]")
                    .getText()
                    .filter(name -> resolveInput(item, name, names))
                    .ifPresent(names::add);
        }
        if (countPaths(names) > MAX_PATHS) {
            list.reportError(TOO_MANY_PATHS);
            names.clear();
        }
        hasInvalidReference |= names.isEmpty();
        readNames.addAll(names);
        return List.copyOf(names);
    }

    /** Returns the source that a lookup names, if it is a table. */
    Optional<SourceConfig> parseTableName(ConfigNode node) {
        Optional<String> name = node.requireValue("table: products").getText();
        Optional<SourceConfig> table = sources.stream()
                .filter(source -> source.table() != null && name.equals(Optional.of(source.name())))
                .findFirst();
        if (table.isPresent()) {
            readNames.add(table.get().name());
        } else {
            hasInvalidReference = true;
            name.map(this::describeMissingTable).ifPresent(node::reportErrorUnlessSecret);
        }
        return table;
    }

    private String describeMissingTable(String name) {
        List<String> sourceNames = sources.stream().map(SourceConfig::name).toList();
        if (sourceNames.contains(name)) {
            return "source " + name
                    + " is not a table; give it a key, such as key: [id], or match its events with join";
        }
        return nodesByName.containsKey(name)
                ? name + " is a stream; name a source that has a key, or match the stream's rows with join"
                : "no source is named " + name + "; " + NameSuggester.formatSuggestion(name, sourceNames);
    }

    /** Call this after every {@code from} is parsed. */
    void rejectUnreadInputs() {
        if (!hasInvalidReference) {
            nodesByName.forEach((name, node) -> {
                if (!readNames.contains(name) && nodesByName.size() > 1) {
                    node.reportError("no metric or stream reads it; name it in a from or a lookup, or remove it");
                }
            });
        }
    }

    private void parseSource(String name, ConfigNode node) {
        declareName(name, node);
        SourceConfig source = SourceConfigParser.parse(name, node);
        for (SourceConfig other : sources) {
            if (other.readsAnyOf(source.topics())) {
                node.get("topics")
                        .reportError("shares a topic with source " + other.name()
                                + "; read the topic in one source, and derive streams from it");
            }
        }
        RowExpressionValidator.validateSource(source, node);
        sources.add(source);
        pathCounts.put(name, 1);
    }

    private boolean declareName(String name, ConfigNode node) {
        if (!name.matches(MetricConfigParser.NAME_PATTERN)) {
            node.reportError("a name must have at most 200 letters, digits, -, _ and .");
        }
        if (nodesByName.putIfAbsent(name, node) == null) {
            return true;
        }
        node.reportError("is also the name of a source; choose another name");
        hasInvalidReference = true;
        return false;
    }

    /** Parses the streams that it reads first. */
    private void parseStream(String name) {
        if (pathCounts.containsKey(name)) {
            return;
        }
        pendingStreamNames.add(name);
        StreamConfig stream = limitSize(StreamConfigParser.parse(name, getNode(name), this));
        pendingStreamNames.removeLast();
        streams.put(name, stream);
        pathCounts.put(name, countPaths(stream.listInputNames()));
        depths.put(
                name,
                1
                        + stream.listInputNames().stream()
                                .mapToInt(input -> depths.getOrDefault(input, 0))
                                .max()
                                .orElse(0));
        RowExpressionValidator.validateStream(getNode(name), createPlanNode(stream.from()));
    }

    /** Removes the lookups and joins of a stream that exceeds a limit, so that no oversized plan is built. */
    private StreamConfig limitSize(StreamConfig stream) {
        int stepCount = stream.lookups().size() + stream.joins().size() + (stream.sequence() == null ? 0 : 1);
        if (countPaths(stream.listInputNames()) > MAX_PATHS) {
            getNode(stream.name()).reportError(TOO_MANY_PATHS);
        } else if (stepCount + keyedStepCount > MAX_KEYED_STEPS) {
            getNode(stream.name())
                    .reportError("the file has more than " + MAX_KEYED_STEPS
                            + " lookups, joins and sequences; split it into several pipelines");
        } else {
            keyedStepCount += stepCount;
            return stream;
        }
        return new StreamConfig(
                stream.name(),
                stream.from(),
                stream.unnest(),
                List.of(),
                List.of(),
                null,
                stream.fields(),
                stream.where());
    }

    private boolean resolveInput(ConfigNode item, String name, List<String> precedingNames) {
        if (!nodesByName.containsKey(name)) {
            item.reportErrorUnlessSecret("no source or stream is named " + name + "; "
                    + NameSuggester.formatSuggestion(name, nodesByName.keySet()));
        } else if (precedingNames.contains(name)) {
            item.reportErrorUnlessSecret(name + " is listed twice, which would count its rows twice");
        } else if (pendingStreamNames.contains(name)) {
            List<String> cycle =
                    pendingStreamNames.subList(pendingStreamNames.indexOf(name), pendingStreamNames.size());
            item.reportErrorUnlessSecret(
                    "streams read each other in a cycle: " + String.join(" reads ", cycle) + " reads " + name);
        } else {
            if (pendingStreamNames.size() < MAX_STREAM_DEPTH) {
                parseStream(name);
            }
            if (pathCounts.containsKey(name)
                    && pendingStreamNames.size() + depths.getOrDefault(name, 0) <= MAX_STREAM_DEPTH) {
                return true;
            }
            item.reportError("makes a chain of more than " + MAX_STREAM_DEPTH + " streams");
        }
        hasInvalidReference = true;
        return false;
    }

    private int countPaths(List<String> names) {
        return names.stream().mapToInt(name -> pathCounts.getOrDefault(name, 0)).sum();
    }
}
