package io.eventd.core.expression;

import static java.util.Map.entry;

import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.Expression.Literal;
import io.eventd.core.expression.Expression.Operation;
import io.eventd.core.value.Value;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Rewrites the syntax variants of a call to one tree, so that they have the same canonical text. */
final class CallRewriter {
    /** Maps the names of other SQL dialects to ours, where the arguments and the result are the same. */
    private static final Map<String, String> SYNONYMS = Map.ofEntries(
            entry("!=", "<>"),
            entry("ceiling", "ceil"),
            entry("substr", "substring"),
            entry("ifnull", "coalesce"),
            entry("nvl", "coalesce"),
            entry("char_length", "length"),
            entry("character_length", "length"),
            entry("mod", "%"),
            entry("pow", "power"),
            entry("truncate", "trunc"),
            entry("startswith", "starts_with"),
            entry("endswith", "ends_with"),
            entry("date_part", "extract"),
            entry("dayofmonth", "day"),
            entry("stddev_samp", "stddev"),
            entry("var_samp", "variance"));

    private CallRewriter() {}

    static Expression rewrite(Call written) {
        Call call = withName(written, SYNONYMS.getOrDefault(written.name(), written.name()));
        int argumentCount = call.arguments().size();
        return switch (call.name()) {
            case "extract" -> argumentCount < 2 ? call : rewriteExtract(call);
            case "date_trunc", "timestampadd", "timestampdiff" -> argumentCount < 2 ? call : rewriteUnit(call);
            case "date" ->
                argumentCount == 2
                        ? createCall("date_trunc", Literal.of("day"), call.arguments(), call)
                        : withName(call, "to_date");
            default -> rewriteOperatorCall(call);
        };
    }

    /** Returns a word or a quoted name that stands for a function, a type or a unit. */
    static String toLowerCaseName(Expression name) {
        return (name instanceof Field field ? field.path().toString() : name.canonical()).toLowerCase(Locale.ROOT);
    }

    /** {@code extract(hour from t)} is {@code hour(t)}. A field with no function of its own becomes text. */
    private static Expression rewriteExtract(Call call) {
        String name = DateFields.resolveSynonym(readKeyword(call));
        List<Expression> arguments =
                call.arguments().subList(1, call.arguments().size());
        if (name.equals("epoch") && call.filter() == null) {
            Optional<Expression> millis = IntervalRewriter.findDurationMillis(arguments.getFirst());
            if (millis.isPresent()) {
                return Operation.of(Operator.DIVIDE, millis.get(), Literal.of(1000));
            }
        }
        Call function = new Call(name, arguments, call.filter());
        return function.isAggregate() || ScalarFunctions.names().contains(name)
                ? function
                : createCall("extract", Literal.of(name), arguments, call);
    }

    /** The unit in {@code timestampdiff(minutes, a, b)} is not a field. */
    private static Expression rewriteUnit(Call call) {
        return createCall(
                call.name(),
                Literal.of(DateUnit.parse(readKeyword(call)).label()),
                call.arguments().subList(1, call.arguments().size()),
                call);
    }

    /** A call by an operator's name is that operator. */
    private static Expression rewriteOperatorCall(Call call) {
        Optional<Operator> operator = CanonicalText.findOperator(call.name());
        if (operator.isPresent() && call.filter() != null) {
            throw ExpressionCompiler.createUnexpectedFilterError(call.name());
        }
        return operator.isPresent() ? new Operation(operator.get(), call.arguments()) : call;
    }

    private static String readKeyword(Call call) {
        Expression first = call.arguments().getFirst();
        if (first instanceof Literal(Value.Kind kind, String text) && kind == Value.Kind.TEXT) {
            return text.toLowerCase(Locale.ROOT);
        }
        if (first instanceof Field) {
            return toLowerCaseName(first);
        }
        throw new ExpressionException("the first argument of " + call.name() + " must be a unit, such as 'day'");
    }

    private static Call createCall(String name, Expression first, List<Expression> others, Call original) {
        return new Call(name, Stream.concat(Stream.of(first), others.stream()).toList(), original.filter());
    }

    private static Call withName(Call call, String name) {
        return new Call(name, call.arguments(), call.filter());
    }
}
