package io.eventd.core.pipelinefile;

import io.eventd.core.NameSuggester;
import io.eventd.core.config.Metric;
import io.eventd.core.delivery.BodyTemplate;
import io.eventd.core.delivery.GroupFields;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Converts a webhook's template, which is YAML or JSON text, to JSON text, and validates its placeholders. */
final class BodyTemplateParser {
    /** With YAML aliases, a small file can expand to a huge tree, or contain itself. */
    private static final int MAX_NODES = 2000;

    private static final int MAX_DEPTH = 50;

    private int nodeCount;

    private BodyTemplateParser() {}

    /** Returns null if the template is absent or invalid. */
    static @Nullable String parse(ConfigNode node, List<Metric> metrics) {
        if (!node.isPresent()) {
            return null;
        }
        try {
            String json = node.isMapping() || node.isSequence()
                    ? new BodyTemplateParser().convertToJson(node, 0).toString()
                    : node.requireValue("body: {text: \"{{metric}}\"}")
                            .getText()
                            .orElse("{}");
            List<String> knownNames = listKnownPlaceholders(metrics);
            for (String placeholder : new BodyTemplate(json).listPlaceholders()) {
                if (!knownNames.contains(placeholder)) {
                    node.reportErrorUnlessSecret("unknown placeholder {{" + placeholder + "}}; "
                            + NameSuggester.formatSuggestion(placeholder, knownNames));
                }
            }
            return json;
        } catch (JacksonException quotesTheTemplate) {
            node.reportError("expected a mapping or JSON text, with each {{placeholder}} inside a quoted string");
        } catch (IllegalArgumentException tooLarge) {
            node.reportError(String.valueOf(tooLarge.getMessage()));
        }
        return null;
    }

    private static List<String> listKnownPlaceholders(List<Metric> metrics) {
        Set<String> names = new LinkedHashSet<>(BodyTemplate.VARIABLES);
        for (Metric metric : metrics) {
            GroupFields.listNames(metric.dimension()).forEach(name -> names.add("by." + name));
            if (metric.top() == null) {
                metric.values().forEach(value -> names.add("payload." + value.name()));
            } else {
                names.add("payload.top");
            }
        }
        return List.copyOf(names);
    }

    private JsonNode convertToJson(ConfigNode node, int depth) {
        if (++nodeCount > MAX_NODES || depth > MAX_DEPTH) {
            throw new IllegalArgumentException("has more than " + MAX_NODES + " values or " + MAX_DEPTH + " levels");
        }
        if (node.isMapping()) {
            ObjectNode object = JsonNodeFactory.instance.objectNode();
            node.getEntries().forEach((name, value) -> object.set(name, convertToJson(value, depth + 1)));
            return object;
        }
        if (node.isSequence()) {
            ArrayNode array = JsonNodeFactory.instance.arrayNode();
            node.getItems().forEach(item -> array.add(convertToJson(item, depth + 1)));
            return array;
        }
        return node.getRawText()
                .map(text -> node.isUnquotedJsonLiteral()
                        ? BodyTemplate.EXACT_READER.readTree(text)
                        : StringNode.valueOf(text))
                .orElse(NullNode.getInstance());
    }
}
