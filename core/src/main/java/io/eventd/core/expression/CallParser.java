package io.eventd.core.expression;

import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Parses function calls, including those with keywords between their arguments.
 *
 * <pre>
 * call = name "(" ["distinct"] [expression {"," expression}] ")" ["filter" "(" "where" expression ")"]
 *            ["over" "(" ("rows" number | "last" duration) ")"]
 *      | "substring" "(" expression "from" expression ["for" expression] ")"
 *      | "extract" "(" name "from" expression ["," expression] ")"
 *      | "position" "(" sum "in" expression ["from" expression] ")"
 *      | "floor" "(" expression "to" unit ")"
 *      | "json_value" "(" expression "," expression "returning" type ")"
 * </pre>
 */
final class CallParser {
    private final TokenStream tokens;
    private final ExpressionParser expressions;
    private final CastParser casts;

    CallParser(TokenStream tokens, ExpressionParser expressions, CastParser casts) {
        this.tokens = tokens;
        this.expressions = expressions;
        this.casts = casts;
    }

    /** Parses what follows the function's lower-case {@code name}. */
    ParsedExpression parseCall(String name) {
        tokens.openNested("(", ")");
        boolean distinct = tokens.isAtPrefixKeyword("distinct") && tokens.accept("distinct");
        if (distinct && !name.equals("count") && !name.equals("sum")) {
            throw new ExpressionException("only count and sum take distinct"
                    + (name.equals("avg") ? "; write sum(distinct x) / count(distinct x)" : ""));
        }
        List<ParsedExpression> arguments = parseArguments(name);
        ParsedExpression special = null;
        if (name.equals("floor") && arguments.size() == 1 && tokens.accept("to")) {
            special = createCall(
                    "date_trunc", List.of(ParsedExpression.of(tokens.expectOperand()), arguments.getFirst()));
        } else if (name.equals("json_value") && tokens.accept("returning")) {
            special = casts.parseType(createCall(name, arguments));
        }
        tokens.closeNested();
        return special != null
                ? special
                : parseOptionalFrame(
                        createCall(distinct ? name + "_distinct" : name, arguments, parseOptionalFilter()));
    }

    private ParsedExpression parseOptionalFrame(ParsedExpression call) {
        if (!tokens.isAt("over", "(")) {
            return call;
        }
        tokens.skip();
        tokens.openNested("(", ")");
        if (tokens.accept("last")) {
            Call aggregate = HorizonParser.parse(call.expression(), tokens);
            tokens.closeNested();
            if (tokens.isAt("filter", "(")) {
                throw new ExpressionException(
                        "filter goes before over, as in count(*) filter (where x > 0) over (last 10m)");
            }
            return call.with(aggregate);
        }
        boolean hasRowCount = tokens.accept("rows") && tokens.peek(1).is(")");
        if (!hasRowCount) {
            throw new ExpressionException("over takes a duration in a trailing window, as in sum(x) over (last 10m),"
                    + " or a number of rows in a sequence, as in sum(x) over (rows 10), which is this row and the 9"
                    + " before it. The by of the metric or the sequence takes the place of partition by, and rows are"
                    + " in time order, so lag(x) and row_number() need no over");
        }
        ParsedExpression rowCount = ParsedExpression.of(tokens.expectOperand());
        tokens.closeNested();
        return createCall(Call.OVER_ROWS, List.of(call, rowCount));
    }

    /** The list may be in a second pair of parentheses, as in {@code count(distinct (a))}. */
    private List<ParsedExpression> parseArguments(String functionName) {
        if (!tokens.isAt("(") || !tokens.peekAfterParentheses().is(")")) {
            return parseArgumentList(functionName);
        }
        tokens.openNested("(", ")");
        List<ParsedExpression> arguments = parseArgumentList(functionName);
        tokens.closeNested();
        return arguments;
    }

    private List<ParsedExpression> parseArgumentList(String functionName) {
        if (tokens.isAt("*", ")")) {
            tokens.skip();
        }
        List<ParsedExpression> arguments = new ArrayList<>();
        if (tokens.isAt(")")) {
            return arguments;
        }
        // Otherwise the in of position(a in b) would begin a predicate.
        arguments.add(functionName.equals("position") ? expressions.parseSum() : expressions.parseExpression());
        while (acceptSeparator(functionName)) {
            arguments.add(expressions.parseExpression());
        }
        if (!tokens.isAt(")")) {
            rejectDialectForm(functionName, arguments.getFirst().expression());
        }
        return arguments;
    }

    private boolean acceptSeparator(String functionName) {
        return tokens.accept(",")
                || switch (functionName) {
                    case "substring", "extract" -> tokens.accept("from") || tokens.accept("for");
                    case "position" -> tokens.accept("in") || tokens.accept("from");
                    default -> false;
                };
    }

    /** Explains a keyword among the arguments of a function of another dialect, as in {@code overlay(a placing b)}. */
    private static void rejectDialectForm(String functionName, Expression firstArgument) {
        if (functionName.equals("trim")
                && firstArgument instanceof Field side
                && List.of("both", "leading", "trailing").contains(CallRewriter.toLowerCaseName(side))) {
            throw new ExpressionException(
                    "trim(s) removes white space from both ends; for other characters write regexp_replace(s, '^x+|x+$', '')");
        }
        DialectFunctions.findAdvice(functionName).ifPresent(advice -> {
            throw new ExpressionException(advice);
        });
    }

    private Optional<ParsedExpression> parseOptionalFilter() {
        if (!tokens.accept("filter")) {
            return Optional.empty();
        }
        tokens.openNested("(", ")");
        tokens.expect("where");
        ParsedExpression condition = expressions.parseExpression();
        tokens.closeNested();
        return Optional.of(condition);
    }

    private static ParsedExpression createCall(String name, List<ParsedExpression> arguments) {
        return createCall(name, arguments, Optional.empty());
    }

    private static ParsedExpression createCall(
            String name, List<ParsedExpression> arguments, Optional<ParsedExpression> filter) {
        Call call = new Call(
                name,
                ParsedExpression.toExpressions(arguments),
                filter.map(ParsedExpression::expression).orElse(null));
        return ParsedExpression.of(
                CallRewriter.rewrite(call),
                Stream.concat(arguments.stream(), filter.stream()).toList());
    }
}
