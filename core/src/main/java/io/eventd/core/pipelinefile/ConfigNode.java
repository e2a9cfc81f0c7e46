package io.eventd.core.pipelinefile;

import io.eventd.core.NameSuggester;
import io.eventd.core.expression.ExpressionException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * A node of the pipeline file, which may be absent. An accessor that finds an invalid value reports an error and
 * returns an empty result, so that the rest of the file is still validated. A node reports only its first error, since
 * later ones follow from it.
 */
final class ConfigNode {
    private static final String UNQUOTED_COMMA_ERROR =
            "YAML ends a value at a comma inside {...} or [...], so quote this function: " + "\"percentile(x, 0.99)\"";

    private final ConfigParseContext context;
    private final String path;
    private final int line;
    private final @Nullable Node node;
    private @Nullable Map<String, ConfigNode> entries;
    private boolean hasError;

    ConfigNode(ConfigParseContext context, String path, int line, @Nullable Node node) {
        this.context = context;
        this.path = path;
        this.line = line;
        this.node = node;
    }

    /** Returns false if the key is missing or has no value. */
    boolean isPresent() {
        return node != null && !node.getTag().equals(Tag.NULL);
    }

    boolean isMapping() {
        return node instanceof MappingNode;
    }

    boolean isSequence() {
        return node instanceof SequenceNode;
    }

    /** Returns true for a number, a boolean or null as JSON writes it. */
    boolean isUnquotedJsonLiteral() {
        return node instanceof ScalarNode scalar
                && scalar.isPlain()
                && scalar.getValue().matches("true|false|null|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");
    }

    /** Returns true if the value is written as <code>${NAME:-}</code>. */
    boolean hasEmptyDefault() {
        return node instanceof ScalarNode scalar && scalar.getValue().matches("\\$\\{\\w+:-}");
    }

    void reportError(String message) {
        if (!hasError) {
            context.reportError(line, path.isEmpty() ? message : path + ": " + message);
        }
        hasError = true;
    }

    /** Reports a message that quotes the value, or a generic one if the value came from the environment. */
    void reportErrorUnlessSecret(String message) {
        boolean secret = node instanceof ScalarNode scalar && context.usesEnvironment(scalar.getValue());
        reportError(secret ? "is invalid after substituting environment variables" : message);
    }

    void rejectIfPresent(String reason) {
        if (isPresent()) {
            reportError(reason);
        }
    }

    ConfigNode requireValue(String example) {
        if (!isPresent() || (node instanceof ScalarNode && getText().isEmpty())) {
            reportError("is missing; for example " + example);
        } else if ((isMapping() && getEntries().isEmpty())
                || (node instanceof SequenceNode list && list.getValue().isEmpty())) {
            reportError("is empty; for example " + example);
        }
        return this;
    }

    /** Returns the scalar with its variables substituted and its whitespace preserved. */
    Optional<String> getRawText() {
        if (hasError || !isPresent()) {
            return Optional.empty();
        }
        if (!(node instanceof ScalarNode scalar)) {
            reportError("expected one value, not a list or a mapping; quote a value that starts with [ or {");
        } else if (scalar.getStartMark().filter(context::isTag).isPresent()) {
            reportError("YAML reads a leading ! as a tag; quote the value, or in a condition write not");
        } else {
            try {
                return Optional.of(context.substituteVariables(scalar.getValue()));
            } catch (IllegalArgumentException e) {
                reportError(String.valueOf(e.getMessage()));
            }
        }
        return Optional.empty();
    }

    Optional<String> getText() {
        return getRawText().map(String::strip).filter(text -> !text.isEmpty());
    }

    /** Returns the text of an expression, with the version of each plugin function and the digest of each model. */
    Optional<String> getExpression() {
        try {
            return getText().map(context::pinPluginCalls);
        } catch (ExpressionException e) {
            reportErrorUnlessSecret(String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    /** Applies a parser that rejects text with an IllegalArgumentException. Its message must not quote the text. */
    <T> Optional<T> parseWith(Function<String, T> parser) {
        try {
            return getText().map(parser);
        } catch (IllegalArgumentException e) {
            reportError(String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    /** Like {@link #parseWith}, for a path that is relative to the pipeline file. */
    <T> Optional<T> parsePathWith(Function<Path, T> parser) {
        return parseWith(text -> parser.apply(context.resolvePath(text)));
    }

    /** Matches one of the keywords, ignoring case and treating {@code _} and space as {@code -}. */
    Optional<String> parseKeyword(List<String> keywords) {
        return parseWith(text -> {
            String keyword = text.toLowerCase(Locale.ROOT).replaceAll("[_ ]", "-");
            if (!keywords.contains(keyword)) {
                throw new IllegalArgumentException(
                        "unknown value; " + NameSuggester.formatSuggestion(keyword, keywords));
            }
            return keyword;
        });
    }

    /** Returns the items of a list. A scalar is split at the commas that are outside parentheses and quotes. */
    List<ConfigNode> getItems() {
        List<ConfigNode> items = new ArrayList<>();
        if (node instanceof SequenceNode list) {
            int depth = 0;
            for (Node item : list.getValue()) {
                ConfigNode child = new ConfigNode(context, path, getLine(item), convertNullToText(item));
                if (depth <= 0) {
                    items.add(child);
                }
                depth = trackUnclosedParentheses(list.getFlowStyle(), depth, item, child);
            }
        } else if (node instanceof ScalarNode scalar && getText().isPresent()) {
            for (String part : CommaSplitter.split(scalar.getValue())) {
                items.add(new ConfigNode(context, path, line, new ScalarNode(Tag.STR, part, ScalarStyle.PLAIN)));
            }
        } else if (isMapping()) {
            reportError("expected a list, such as [a, b]");
        }
        return items;
    }

    List<String> getItemTexts() {
        return getItems().stream().flatMap(item -> item.getText().stream()).toList();
    }

    /** Returns the entries of a mapping, in file order. */
    Map<String, ConfigNode> getEntries() {
        if (entries == null) {
            entries = new LinkedHashMap<>();
            if (node != null && node.isRecursive()) {
                reportError("contains itself through an alias");
            } else if (node instanceof MappingNode mapping) {
                readEntries(mapping, entries);
            } else {
                rejectIfPresent("expected a mapping: lines of name: value, with a space after the colon");
            }
        }
        return entries;
    }

    /** Reports unknown keys. A misspelled key is also read as the intended one, to avoid follow-up errors. */
    ConfigNode rejectUnknownKeys(List<String> knownKeys) {
        for (var entry : List.copyOf(getEntries().entrySet())) {
            if (!knownKeys.contains(entry.getKey())) {
                entry.getValue()
                        .reportError("unknown setting; " + NameSuggester.formatSuggestion(entry.getKey(), knownKeys));
                NameSuggester.findClosestName(entry.getKey(), knownKeys)
                        .ifPresent(intendedKey -> getEntries()
                                .putIfAbsent(
                                        intendedKey,
                                        createChild(intendedKey, entry.getValue().line, entry.getValue().node)));
            }
        }
        return this;
    }

    ConfigNode get(String key) {
        return getEntries().computeIfAbsent(key, absentKey -> {
            ConfigNode missing = createChild(key, line, null);
            missing.hasError = hasError;
            return missing;
        });
    }

    private void readEntries(MappingNode mapping, Map<String, ConfigNode> children) {
        int depth = 0;
        for (NodeTuple entry : mapping.getValue()) {
            int keyLine = getLine(entry.getKeyNode());
            if (!(entry.getKeyNode() instanceof ScalarNode key)) {
                createChild("?", keyLine, null).reportError("a name must be plain text");
            } else if (depth > 0) {
                depth += CommaSplitter.countUnclosedParentheses(key.getValue());
            } else if (mapping.getFlowStyle() == FlowStyle.FLOW
                    && !key.getValue().contains(":")
                    && hasNoValue(entry)) {
                // The message omits the name, which may be the remainder of a secret.
                createChild("?", keyLine, null)
                        .reportError("a name has no value; inside {...}, quote a value that has a comma");

            } else {
                // Without a space after the colon, the key includes the value, which may be a secret.
                String name = key.getValue().replaceFirst("(?s)([:=]).*", "$1...");
                ConfigNode child = createChild(name, keyLine, entry.getValueNode());
                if (!name.equals(key.getValue()) && !child.isPresent()) {
                    child.reportError("write name: value, with a colon and a space after it");
                }
                ConfigNode firstOccurrence = children.putIfAbsent(key.getValue(), child);
                if (firstOccurrence != null) {
                    child.reportError("is a duplicate; the first occurrence is on line " + firstOccurrence.line);
                }
                depth = trackUnclosedParentheses(mapping.getFlowStyle(), 0, entry.getValueNode(), child);
            }
        }
    }

    private static boolean hasNoValue(NodeTuple entry) {
        return entry.getValueNode() instanceof ScalarNode value
                && value.isPlain()
                && value.getValue().isEmpty();
    }

    /**
     * Returns the parenthesis depth after {@code item}. A positive depth means that YAML split a function call at a
     * comma, which is reported on the item that starts the call.
     */
    private static int trackUnclosedParentheses(FlowStyle style, int depth, Node item, ConfigNode child) {
        if (style != FlowStyle.FLOW || !(item instanceof ScalarNode scalar) || !scalar.isPlain()) {
            return depth;
        }
        int unclosed = CommaSplitter.countUnclosedParentheses(scalar.getValue());
        if (depth == 0 && unclosed > 0) {
            child.reportError(UNQUOTED_COMMA_ERROR);
        }
        return Math.max(0, depth + unclosed);
    }

    /** Treats YAML's null keywords as text in a list, as in {@code nulls: [NULL]}. */
    private static Node convertNullToText(Node item) {
        return item instanceof ScalarNode scalar && item.getTag().equals(Tag.NULL)
                ? new ScalarNode(Tag.STR, scalar.getValue(), ScalarStyle.PLAIN)
                : item;
    }

    private ConfigNode createChild(String key, int childLine, @Nullable Node childNode) {
        return new ConfigNode(context, path.isEmpty() ? key : path + "." + key, childLine, childNode);
    }

    private int getLine(Node child) {
        return child.getStartMark().map(mark -> mark.getLine() + 1).orElse(line);
    }
}
