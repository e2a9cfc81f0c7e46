package io.eventd.core.upgrade;

import io.eventd.core.Digests;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.Expression;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The computed fields in scope at one point of the plan. Each is identified by a digest of its expression and of the
 * computed fields that the expression reads, so their order, and the fields that nothing reads, do not matter.
 */
final class ComputedFields {
    private final Map<String, Definition> definitions = new HashMap<>();

    /** @param settings the canonical text of each setting that it depends on, by a description for the user */
    record Definition(String digest, Map<String, String> settings) {}

    /** Adds the fields of one source or stream. Each can read the ones before it. */
    void addFields(String streamName, List<NamedExpression> fields) {
        for (NamedExpression field : fields) {
            addField("field " + field.name() + " of " + streamName, "field", field);
        }
    }

    /** @param role tells an array's element from the array, and from the element of another unnest */
    Definition addField(String description, String role, NamedExpression field) {
        Definition definition = define(description, role, Expression.parse(field.expression()));
        definitions.put(field.name(), definition);
        return definition;
    }

    Definition define(String description, String role, Expression expression) {
        String text = role + "(" + expression.canonical() + ")";
        Map<String, Definition> dependencies = findDefinitions(expression.referencedFields());
        Map<String, String> settings = new TreeMap<>(Map.of(description, text));
        dependencies.values().forEach(dependency -> settings.putAll(dependency.settings()));
        return new Definition(Digests.digestValues(Stream.of(text, formatDigests(dependencies))), settings);
    }

    /** Returns the definitions of those of {@code fields} that are computed, sorted by name. */
    Map<String, Definition> findDefinitions(Stream<Expression.Field> fields) {
        Map<String, Definition> found = new TreeMap<>();
        fields.forEach(field -> {
            if (field.path().segments().getFirst() instanceof FieldPath.Name(String name)
                    && definitions.containsKey(name)) {
                found.put(name, definitions.get(name));
            }
        });
        return found;
    }

    static String formatDigests(Map<String, Definition> definitionsByName) {
        return definitionsByName.entrySet().stream()
                .map(entry -> SemanticFingerprint.quote(entry.getKey()) + "="
                        + entry.getValue().digest())
                .collect(Collectors.joining(","));
    }
}
