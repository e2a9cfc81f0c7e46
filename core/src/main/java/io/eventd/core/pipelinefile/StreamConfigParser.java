package io.eventd.core.pipelinefile;

import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.StreamConfig;
import io.eventd.core.expression.EventScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Parses one entry of {@code streams}, and computed fields. */
final class StreamConfigParser {
    static final List<String> SETTINGS = List.of("from", "unnest", "lookup", "join", "sequence", "fields", "where");

    private StreamConfigParser() {}

    static StreamConfig parse(String name, ConfigNode stream, InputGraphParser inputs) {
        List<String> from = inputs.parseFrom(stream.get("from"));
        KeyedStepParser keyedSteps = new KeyedStepParser(stream, from, inputs);
        return new StreamConfig(
                name,
                from,
                parseUnnest(stream.get("unnest")),
                keyedSteps.parseLookups(),
                keyedSteps.parseJoins(),
                keyedSteps.parseSequence(),
                parseFields(stream.get("fields")),
                readExpression(stream.get("where")).orElse(null));
    }

    static List<NamedExpression> parseFields(ConfigNode fields) {
        List<NamedExpression> expressions = new ArrayList<>();
        fields.getEntries().forEach((name, field) -> {
            validateFieldName(name, field);
            expressions.add(new NamedExpression(
                    name, readExpression(field.requireValue("price * quantity")).orElse("null")));
        });
        return List.copyOf(expressions);
    }

    static void validateFieldName(String name, ConfigNode field) {
        if (EventScope.RESERVED_NAMES.contains(name)) {
            field.reportError("is the name of a built-in field; choose another name");
        } else if (name.isBlank() || name.contains(".")) {
            field.reportError("a computed field's name must not be empty or contain a dot");
        }
    }

    /** Returns empty on a syntax error, so that a plan can be built from the result. */
    private static Optional<String> readExpression(ConfigNode node) {
        RowExpressionValidator.validate(node, expression -> {});
        return node.getExpression();
    }

    private static @Nullable NamedExpression parseUnnest(ConfigNode unnest) {
        if (!unnest.isPresent()) {
            return null;
        }
        if (!unnest.isMapping() || unnest.getEntries().isEmpty()) {
            unnest.reportError("expected the element's name and the array, such as unnest: {item: items}");
            return null;
        }
        List<NamedExpression> elements = parseFields(unnest);
        if (elements.size() > 1) {
            unnest.reportError("takes one array; unnest the next one in a stream that reads this stream");
        }
        return elements.getFirst();
    }
}
