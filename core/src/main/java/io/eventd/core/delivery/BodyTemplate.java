package io.eventd.core.delivery;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * The JSON template of a webhook's body, whose strings may have placeholders such as <code>{{payload.count}}</code>. It is
 * filled in as a tree, so a value can neither change the structure nor be expanded again.
 */
public final class BodyTemplate {
    /** The placeholders other than {@code by.NAME} and {@code payload.NAME}. */
    public static final List<String> VARIABLES = List.of(
            "pipeline",
            "id",
            "status",
            "time",
            "metric",
            "dimension",
            "dimensionValue",
            "windowStart",
            "windowEnd",
            "closed",
            "generation",
            "events",
            "by",
            "payload");

    /** Keeps the digits of numbers. */
    public static final ObjectReader EXACT_READER =
            JsonMapper.shared().reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{([^{}]++)}}");

    private final JsonNode template;

    /** Throws a {@link JacksonException} if the text is not JSON. */
    public BodyTemplate(String json) {
        template = EXACT_READER.readTree(json);
    }

    public List<String> listPlaceholders() {
        List<String> placeholders = new ArrayList<>();
        fillNode(template, placeholder -> {
            placeholders.add(placeholder);
            return NullNode.getInstance();
        });
        return placeholders;
    }

    /** Fills the template from an object that has a property for each of {@link #VARIABLES}. */
    public byte[] render(JsonNode variables) {
        return JsonMapper.shared().writeValueAsBytes(fillNode(template, placeholder -> {
            String[] path = placeholder.split("\\.", 2);
            JsonNode value = path.length == 1
                    ? variables.path(path[0])
                    : variables.path(path[0]).path(path[1]);
            return value.isMissingNode() ? NullNode.getInstance() : value;
        }));
    }

    private static JsonNode fillNode(JsonNode node, Function<String, JsonNode> resolver) {
        return switch (node) {
            case ObjectNode object -> {
                ObjectNode filled = object.objectNode();
                object.forEachEntry((name, value) -> filled.set(name, fillNode(value, resolver)));
                yield filled;
            }
            case ArrayNode array ->
                array.arrayNode()
                        .addAll(array.valueStream()
                                .map(element -> fillNode(element, resolver))
                                .toList());
            case StringNode text -> fillText(text.stringValue(), resolver);
            default -> node;
        };
    }

    /** A string that is one placeholder takes the type of its value. */
    private static JsonNode fillText(String text, Function<String, JsonNode> resolver) {
        Matcher matcher = PLACEHOLDER.matcher(text);
        if (matcher.matches()) {
            return resolver.apply(matcher.group(1).strip());
        }
        return StringNode.valueOf(matcher.replaceAll(placeholder -> {
            JsonNode value = resolver.apply(placeholder.group(1).strip());
            return Matcher.quoteReplacement(value.isString() ? value.stringValue() : value.toString());
        }));
    }
}
