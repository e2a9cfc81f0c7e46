package io.eventd.core.expression;

import io.eventd.core.NameSuggester;
import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Literal;
import io.eventd.core.expression.Expression.Operation;
import io.eventd.core.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Parses casts, and literals that begin with their type.
 *
 * <pre>
 * cast         = ("cast" | "try_cast") "(" predicate "as" type ")"
 * typedLiteral = ("date" | "timestamp") text | "interval" (text | number) [unit ["to" unit]]
 * type         = name ["(" {operand} ")"] [("with" ["local"] | "without") "time" "zone"]
 * </pre>
 */
final class CastParser {
    private static final Set<String> LITERAL_TYPES = Set.of("date", "time", "timestamp", "timestamptz");

    private final TokenStream tokens;
    private final ExpressionParser expressions;

    CastParser(TokenStream tokens, ExpressionParser expressions) {
        this.tokens = tokens;
        this.expressions = expressions;
    }

    /** Parses what follows {@code cast} or {@code try_cast}. */
    ParsedExpression parseCast(String functionName) {
        tokens.openNested("(", ")");
        ParsedExpression operand = expressions.parsePredicate();
        tokens.expect("as");
        ParsedExpression cast = parseType(operand);
        tokens.closeNested();
        return functionName.equals("try_cast") ? cast.with(Call.of("try", cast.expression())) : cast;
    }

    /** Of a type's parameters only the scale in {@code decimal(precision, scale)} has an effect: it rounds. */
    ParsedExpression parseType(ParsedExpression operand) {
        String type = CallRewriter.toLowerCaseName(tokens.expectOperand());
        if (type.equals("double") || type.equals("character")) {
            tokens.accept(type.equals("double") ? "precision" : "varying");
        }
        Expression cast = createCast(type, operand.expression());
        List<Expression> parameters = parseOptionalParameters();
        acceptZoneClause(type);
        return ParsedExpression.of(
                parameters.size() == 2 ? Call.of("round", cast, parameters.get(1)) : cast, List.of(operand));
    }

    /** A type's name is a field unless a literal or a zone clause follows it. */
    boolean isAtTypedLiteral() {
        if (tokens.peek(1).operand() instanceof Literal literal) {
            return tokens.isAt("interval")
                    || (literal.kind() == Value.Kind.TEXT
                            && LITERAL_TYPES.contains(tokens.peek().symbol()));
        }
        return tokens.isAt("timestamp", "with") || tokens.isAt("timestamp", "without");
    }

    ParsedExpression parseTypedLiteral() {
        String type = tokens.peek().symbol();
        tokens.skip();
        acceptZoneClause(type);
        if (!(tokens.peek().operand() instanceof Literal literal)) {
            throw tokens.createUnexpectedTokenError();
        }
        tokens.skip();
        return ParsedExpression.of(
                type.equals("interval") ? IntervalParser.parse(literal.text(), tokens) : createCast(type, literal));
    }

    private List<Expression> parseOptionalParameters() {
        List<Expression> parameters = new ArrayList<>();
        if (tokens.isAt("(")) {
            tokens.openNested("(", ")");
            while (!tokens.isAt(")")) {
                if (ExpressionParser.KEYWORD_LITERALS.containsKey(tokens.peek().symbol())) {
                    throw tokens.createUnexpectedTokenError();
                }
                parameters.add(tokens.expectOperand());
                if (!tokens.accept(",") && tokens.peek().isUnquotedWord()) {
                    throw tokens.createUnexpectedTokenError();
                }
            }
            tokens.closeNested();
        }
        return parameters;
    }

    /** Every time is an instant, so the clause has no effect. */
    private void acceptZoneClause(String type) {
        if (type.equals("timestamp")
                && (tokens.accept("with", "local") || tokens.accept("with") || tokens.accept("without"))) {
            tokens.expect("time");
            tokens.expect("zone");
        }
    }

    private static Expression createCast(String type, Expression operand) {
        return switch (type) {
            case "int", "integer", "bigint", "smallint", "tinyint", "long", "int2", "int4", "int8" ->
                Call.of("trunc", Operation.of(Operator.CAST_TO_NUMBER, operand));
            case "decimal", "numeric", "number", "double", "float", "real", "float4", "float8" ->
                Operation.of(Operator.CAST_TO_NUMBER, operand);
            case "text", "string", "varchar", "char", "character" -> Operation.of(Operator.CAST_TO_TEXT, operand);
            case "boolean", "bool" -> Operation.of(Operator.CAST_TO_BOOLEAN, operand);
            case "date" -> Call.of("to_date", operand);
            case "timestamp", "timestamptz", "timestamp_ltz", "datetime" -> Call.of("to_timestamp", operand);
            case "json", "jsonb" -> Call.of("parse_json", operand);
            case "interval" -> IntervalParser.parseCastOperand(operand);
            case "time" ->
                throw new ExpressionException(
                        "there is no type for a time of day; write date_format(t, 'HH:mm:ss') and compare it with text");
            default ->
                throw new ExpressionException("unknown type " + type + "; "
                        + NameSuggester.formatSuggestion(
                                type, List.of("integer", "decimal", "text", "boolean", "date", "timestamp")));
        };
    }
}
