package io.eventd.core.expression;

import static java.util.stream.Collectors.joining;

import io.eventd.core.aggregate.AggregateFunctions;
import io.eventd.core.event.FieldPath;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The syntax tree of an expression. Expressions that differ only in white space, keyword case, quoting or redundant
 * parentheses have equal trees.
 */
public sealed interface Expression {
    /** Throws an {@link ExpressionException} on a syntax error. */
    static Expression parse(String text) {
        return ExpressionParser.parse(text);
    }

    /** The stored text, which is the same for equal expressions. See {@link CanonicalText}. */
    default String canonical() {
        return CanonicalText.format(this);
    }

    /** The operands of an operation, or the arguments and the filter of a call. */
    default List<Expression> children() {
        return switch (this) {
            case Literal literal -> List.of();
            case Field field -> List.of();
            case Operation operation -> operation.operands();
            case Call call ->
                Stream.concat(call.arguments().stream(), Stream.ofNullable(call.filter()))
                        .toList();
        };
    }

    /** The fields that this expression reads, excluding those in an aggregate's filter. */
    default Stream<Field> referencedFields() {
        return switch (this) {
            case Literal literal -> Stream.empty();
            case Field field -> Stream.of(field);
            case Operation operation -> operation.operands().stream().flatMap(Expression::referencedFields);
            case Call call -> call.arguments().stream().flatMap(Expression::referencedFields);
        };
    }

    /** Names up to three fields, for a dead letter. It omits literals, which may hold secrets from the environment. */
    default String describeFields() {
        return referencedFields()
                .map(field -> field.path().toString())
                .distinct()
                .limit(3)
                .collect(joining(", "));
    }

    record Literal(Value.Kind kind, String text) implements Expression {
        public static final Literal NULL = new Literal(Value.Kind.NULL, "null");

        static Literal of(boolean value) {
            return new Literal(Value.Kind.BOOLEAN, Boolean.toString(value));
        }

        static Literal of(long value) {
            return new Literal(Value.Kind.NUMBER, Long.toString(value));
        }

        static Literal of(String text) {
            return new Literal(Value.Kind.TEXT, text);
        }

        Value toValue() {
            Value value = new Value();
            return switch (kind) {
                case NULL -> value.setNull();
                case BOOLEAN -> value.setBoolean(Boolean.parseBoolean(text));
                case NUMBER -> {
                    Numbers.coerce(value.setText(text));
                    yield value;
                }
                case TEXT, JSON -> value.setText(text);
            };
        }
    }

    record Field(FieldPath path) implements Expression {
        /** The functions whose calls look like column names, such as {@code Date (UTC)}. Stored settings may have those. */
        private static final Pattern COLUMN_WITH_UNIT =
                Pattern.compile("(?i)(date|week|quarter|second|position|power|left|right|split|exp) *\\(");

        public static Field named(String name) {
            return new Field(new FieldPath(List.of(new FieldPath.Name(name))));
        }

        /**
         * Parses a setting that can only name a field, where {@code event time} or {@code event-id} needs no quotes.
         *
         * @throws ExpressionException if the text calls a scalar function or concatenates
         */
        public static Field parse(String text) {
            Expression parsed = tryParse(text);
            if (parsed == null || COLUMN_WITH_UNIT.matcher(text).lookingAt()) {
                return splitAtDots(text);
            }
            return switch (parsed) {
                case Field field -> field;
                case Literal literal -> splitAtDots(text);
                case Operation operation when operation.operator() == Operator.CONCAT -> throw createNotAFieldError();
                case Operation operation -> splitAtDots(text);
                case Call call when ScalarFunctions.names().contains(call.name()) -> throw createNotAFieldError();
                case Call call -> splitAtDots(text);
            };
        }

        /** Returns null on a syntax error. */
        static @Nullable Expression tryParse(String text) {
            try {
                return Expression.parse(text);
            } catch (ExpressionException notAnExpression) {
                return null;
            }
        }

        private static Field splitAtDots(String text) {
            return new Field(new FieldPath(Stream.of(text.split("\\.", -1))
                    .<FieldPath.Segment>map(FieldPath.Name::new)
                    .toList()));
        }

        private static ExpressionException createNotAFieldError() {
            return new ExpressionException("this takes the name of a field, not an expression");
        }
    }

    record Operation(Operator operator, List<Expression> operands) implements Expression {
        static Operation of(Operator operator, Expression... operands) {
            return new Operation(operator, List.of(operands));
        }
    }

    /**
     * A call of a scalar or aggregate function, by its lower-case name. Only an aggregate may have a filter or a horizon.
     *
     * @param horizonMillis the duration in {@code over (last ...)}, or {@link #NO_HORIZON}
     */
    record Call(
            String name,
            List<Expression> arguments,
            @Nullable Expression filter,
            long horizonMillis) implements Expression {
        public static final long NO_HORIZON = 0;

        /** The name of {@code aggregate over (rows n)}, whose arguments are the aggregate's call and the literal n. */
        public static final String OVER_ROWS = "over rows";

        private static final Set<String> SEQUENCE_FUNCTIONS = Set.of("lag", "row_number", "streak", OVER_ROWS);

        public Call(String name, List<Expression> arguments, @Nullable Expression filter) {
            this(name, arguments, filter, NO_HORIZON);
        }

        static Call of(String name, Expression... arguments) {
            return new Call(name, List.of(arguments), null);
        }

        public boolean isSequenceFunction() {
            return SEQUENCE_FUNCTIONS.contains(name);
        }

        public boolean isAggregate() {
            return AggregateFunctions.findSignature(name).isPresent();
        }
    }
}
