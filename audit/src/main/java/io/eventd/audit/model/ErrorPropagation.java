package io.eventd.audit.model;

import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** How an expression propagates the errors of its sketches. It is derived conservatively from the source text. */
enum ErrorPropagation {
    EXACT,
    /** Monotonic in each sketch, so its extremes occur at the sketches' error bounds. */
    BOUNDED,
    /** Its values at the error bounds do not bound it. */
    UNBOUNDED;

    private static final Pattern SKETCH = Pattern.compile("\\b(percentile|median|approx_count_distinct)\\s*\\(");
    private static final Pattern FILTER = Pattern.compile("\\bfilter\\s*\\([^()]*\\)");
    private static final Pattern FUNCTION = Pattern.compile("(\\w+)\\s*\\(");
    private static final Pattern IDENTIFIER = Pattern.compile("\"([^\"]*)\"|[\\p{L}\\p{N}_]+");
    private static final Pattern DISCONTINUOUS_OPERATOR =
            Pattern.compile("\\b(case|between|in|like)\\b|[%|]|<>|(?<![<>])=");
    private static final Pattern COMPARISON = Pattern.compile("[<>]");
    private static final Set<String> MONOTONIC_FUNCTIONS = Set.of(
            "percentile",
            "median",
            "approx_count_distinct",
            "count",
            "count_if",
            "sum",
            "avg",
            "min",
            "max",
            "stddev",
            "stddev_pop",
            "variance",
            "var_pop",
            "round",
            "floor",
            "ceil",
            "coalesce",
            "and",
            "or",
            "not");

    /**
     * @param expression a value or the {@code having} condition of {@code metric}; it may refer to other values by name
     */
    static ErrorPropagation of(String expression, Metric metric) {
        String expanded = expandNamedValues(expression, metric.values());
        String text = FILTER.matcher(expanded.toLowerCase(Locale.ROOT)).replaceAll("");
        long sketchCount = SKETCH.matcher(text).results().count();
        if (sketchCount == 0) {
            return EXACT;
        }
        List<String> functions =
                FUNCTION.matcher(text).results().map(call -> call.group(1)).toList();
        boolean mayChangeDirection =
                text.contains("/") || COMPARISON.matcher(text).results().count() > 1;
        boolean monotonic = MONOTONIC_FUNCTIONS.containsAll(functions)
                && !DISCONTINUOUS_OPERATOR.matcher(text).find()
                && !(sketchCount > 1 && mayChangeDirection);
        return monotonic ? BOUNDED : UNBOUNDED;
    }

    /** Appends to {@code expression} the expression of each value that it refers to, once per reference. */
    private static String expandNamedValues(String expression, List<NamedExpression> values) {
        List<NamedExpression> others = values.stream()
                .filter(value -> !value.expression().equals(expression))
                .toList();
        StringBuilder expanded = new StringBuilder(expression);
        for (MatchResult identifier : IDENTIFIER.matcher(expression).results().toList()) {
            String name = identifier.group(1) == null ? identifier.group() : identifier.group(1);
            others.stream()
                    .filter(value -> value.name().equals(name))
                    .forEach(value -> expanded.append(" + ").append(expandNamedValues(value.expression(), others)));
        }
        return expanded.toString();
    }
}
