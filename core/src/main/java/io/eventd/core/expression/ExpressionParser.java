package io.eventd.core.expression;

import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.Expression.Literal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A recursive-descent parser, with one method per rule. A word is a keyword only where the grammar expects one, so even
 * {@code end - start} needs no quotes. From the lowest precedence to the highest:
 *
 * <pre>
 * expression  = conjunction {"or" conjunction}
 * conjunction = negation {"and" negation}
 * negation    = {"not"} predicate
 * predicate   = sum [comparison sum | "is" ... | ["not"] ("in" | "between" | "like" | "ilike") ...]
 * sum         = product {("+" | "-" | "||") product}
 * product     = unary {("*" | "/" | "%") unary}
 * unary       = ["not"] ["-" | "+"] primary [path] {"::" type}
 * primary     = literal | typedLiteral | field | "(" expression ")" | case | cast | call
 * </pre>
 *
 * {@link CastParser} and {@link CallParser} have the remaining rules. Stored metric definitions are parsed again on restore, so valid text must keep its tree across releases.
 */
final class ExpressionParser {
    private static final Map<String, Operator> COMPARISON_OPERATORS = Map.of(
            "=", Operator.EQUAL,
            "==", Operator.EQUAL,
            "<>", Operator.NOT_EQUAL,
            "!=", Operator.NOT_EQUAL,
            "<", Operator.LESS_THAN,
            "<=", Operator.LESS_THAN_OR_EQUAL,
            ">", Operator.GREATER_THAN,
            ">=", Operator.GREATER_THAN_OR_EQUAL);
    private static final Map<String, Operator> SUM_OPERATORS =
            Map.of("+", Operator.ADD, "-", Operator.SUBTRACT, "||", Operator.CONCAT);
    private static final Map<String, Operator> PRODUCT_OPERATORS =
            Map.of("*", Operator.MULTIPLY, "/", Operator.DIVIDE, "%", Operator.REMAINDER);
    private static final Map<String, Operator> SIGN_OPERATORS =
            Map.of("-", Operator.UNARY_MINUS, "+", Operator.UNARY_PLUS);
    static final Map<String, Literal> KEYWORD_LITERALS =
            Map.of("null", Literal.NULL, "true", Literal.of(true), "false", Literal.of(false));

    private final TokenStream tokens;
    private final CastParser casts;
    private final CallParser calls;

    private ExpressionParser(TokenStream tokens) {
        this.tokens = tokens;
        casts = new CastParser(tokens, this);
        calls = new CallParser(tokens, this, casts);
    }

    static Expression parse(String text) {
        TokenStream tokens = new TokenStream(ExpressionLexer.tokenize(text));
        if (!tokens.hasNext()) {
            throw new ExpressionException("the expression is empty");
        }
        ParsedExpression parsed = new ExpressionParser(tokens).parseExpression();
        if (tokens.hasNext()) {
            throw tokens.createUnexpectedTokenError();
        }
        return parsed.expression();
    }

    ParsedExpression parseExpression() {
        return parseChain("or", Operator.OR, this::parseConjunction);
    }

    private ParsedExpression parseConjunction() {
        return parseChain("and", Operator.AND, this::parseNegation);
    }

    private ParsedExpression parseChain(String keyword, Operator operator, Supplier<ParsedExpression> operandParser) {
        List<ParsedExpression> operands = new ArrayList<>();
        do {
            operands.add(operandParser.get());
        } while (tokens.accept(keyword));
        return operands.size() == 1 ? operands.getFirst() : ParsedExpression.of(operator, operands);
    }

    private ParsedExpression parseNegation() {
        int notCount = 0;
        while (tokens.accept("not")) {
            notCount++;
        }
        ParsedExpression result = parsePredicate();
        for (int i = 0; i < notCount; i++) {
            result = ParsedExpression.of(Operator.NOT, List.of(result));
        }
        return result;
    }

    ParsedExpression parsePredicate() {
        ParsedExpression subject = parseSum();
        if (tokens.accept("is")) {
            boolean negated = tokens.accept("not");
            return parseIs(subject).negateIf(negated);
        }
        boolean negated = tokens.accept("not");
        if (tokens.accept("in")) {
            return parseIn(subject).negateIf(negated);
        }
        if (tokens.accept("between")) {
            return parseBetween(subject).negateIf(negated);
        }
        if (tokens.isAt("like") || tokens.isAt("ilike")) {
            return parseLike(subject).negateIf(negated);
        }
        if (negated) {
            throw tokens.createUnexpectedTokenError();
        }
        return parseOptionalComparison(subject);
    }

    private ParsedExpression parseOptionalComparison(ParsedExpression left) {
        Operator operator = acceptOperator(COMPARISON_OPERATORS);
        if (operator == null) {
            return left;
        }
        List<ParsedExpression> operands = List.of(left, parseSum());
        if ((operator == Operator.EQUAL || operator == Operator.NOT_EQUAL)
                && ParsedExpression.toExpressions(operands).contains(Literal.NULL)) {
            throw new ExpressionException("a comparison with null is never true; write is null or is not null");
        }
        return ParsedExpression.of(operator, operands);
    }

    private ParsedExpression parseIs(ParsedExpression subject) {
        if (tokens.accept("null")) {
            return ParsedExpression.of(Operator.IS_NULL, List.of(subject));
        }
        if (tokens.accept("true")) {
            return ParsedExpression.of(Operator.IS_TRUE, List.of(subject));
        }
        if (tokens.accept("false")) {
            return ParsedExpression.of(Operator.IS_FALSE, List.of(subject));
        }
        tokens.expect("distinct");
        tokens.expect("from");
        return ParsedExpression.of(Operator.IS_DISTINCT_FROM, List.of(subject, parseSum()));
    }

    private ParsedExpression parseIn(ParsedExpression subject) {
        if (!tokens.isAt("(") || tokens.isAt("(", ")")) {
            throw new ExpressionException("in takes a list in parentheses, such as in ('a', 'b')");
        }
        List<ParsedExpression> operands = new ArrayList<>(List.of(subject));
        tokens.openNested("(", ")");
        do {
            operands.add(parseExpression());
        } while (tokens.accept(","));
        tokens.closeNested();
        return ParsedExpression.of(Operator.IN, operands);
    }

    private ParsedExpression parseBetween(ParsedExpression subject) {
        ParsedExpression lowerBound = parseOptionalComparison(parseSum());
        tokens.expect("and");
        ParsedExpression upperBound = parseOptionalComparison(parseSum());
        return ParsedExpression.of(Operator.BETWEEN, List.of(subject, lowerBound, upperBound));
    }

    /** {@code ilike} is {@code like} on lower-case operands. */
    private ParsedExpression parseLike(ParsedExpression subject) {
        boolean ignoresCase = tokens.isAt("ilike");
        tokens.skip();
        ParsedExpression pattern = parseSum();
        ParsedExpression escape = tokens.accept("escape") ? parseSum() : ParsedExpression.of(Literal.of(""));
        return ParsedExpression.of(
                Operator.LIKE,
                Stream.of(subject, pattern, escape)
                        .map(operand -> ignoresCase ? operand.with(Call.of("lower", operand.expression())) : operand)
                        .toList());
    }

    ParsedExpression parseSum() {
        return parseLeftAssociative(SUM_OPERATORS, this::parseProduct);
    }

    private ParsedExpression parseProduct() {
        return parseLeftAssociative(PRODUCT_OPERATORS, this::parseUnary);
    }

    private ParsedExpression parseLeftAssociative(
            Map<String, Operator> operators, Supplier<ParsedExpression> operandParser) {
        ParsedExpression result = operandParser.get();
        for (Operator operator = acceptOperator(operators); operator != null; operator = acceptOperator(operators)) {
            result = ParsedExpression.of(operator, List.of(result, operandParser.get()));
        }
        return result;
    }

    /** After an operator, as in {@code a = not b}, {@code not} binds as tightly as a sign. */
    private ParsedExpression parseUnary() {
        boolean negated = tokens.accept("not");
        Operator sign = acceptOperator(SIGN_OPERATORS);
        ParsedExpression result = parsePrimary();
        if (tokens.isAt(Token.PATH_SUFFIX)) {
            Literal path = Literal.of("$" + tokens.peek().sourceText());
            tokens.skip();
            result = ParsedExpression.of(Call.of("json_query", result.expression(), path), List.of(result));
        }
        while (tokens.accept("::")) {
            result = casts.parseType(result);
        }
        if (sign != null) {
            result = ParsedExpression.of(sign, List.of(result));
        }
        return negated ? ParsedExpression.of(Operator.NOT, List.of(result)) : result;
    }

    private ParsedExpression parsePrimary() {
        Literal keywordLiteral = KEYWORD_LITERALS.get(tokens.peek().symbol());
        if (keywordLiteral != null) {
            tokens.skip();
            return ParsedExpression.of(keywordLiteral);
        }
        if (tokens.isAt("(")) {
            tokens.openNested("(", ")");
            ParsedExpression inner = parseExpression();
            tokens.closeNested();
            return ParsedExpression.of(inner.expression(), List.of(inner));
        }
        if (tokens.isAtPrefixKeyword("case")) {
            return parseCase();
        }
        if (tokens.isAt("*")) {
            throw new ExpressionException("* is allowed as an operand only in count(*)");
        }
        if (tokens.isAt("not")) {
            throw tokens.createUnexpectedTokenError();
        }
        if (casts.isAtTypedLiteral()) {
            return casts.parseTypedLiteral();
        }
        Expression operand = tokens.expectOperand();
        if (operand instanceof Field && tokens.isAt("(")) {
            String name = CallRewriter.toLowerCaseName(operand);
            return name.equals("cast") || name.equals("try_cast") ? casts.parseCast(name) : calls.parseCall(name);
        }
        return ParsedExpression.of(operand);
    }

    private ParsedExpression parseCase() {
        tokens.openNested("case", "end");
        List<ParsedExpression> operands = new ArrayList<>();
        Operator operator = tokens.isAt("when") ? Operator.SEARCHED_CASE : Operator.SIMPLE_CASE;
        if (operator == Operator.SIMPLE_CASE) {
            operands.add(parseExpression());
        }
        do {
            tokens.expect("when");
            operands.add(parseExpression());
            tokens.expect("then");
            operands.add(parseExpression());
        } while (tokens.isAt("when"));
        operands.add(tokens.accept("else") ? parseExpression() : ParsedExpression.of(Literal.NULL));
        tokens.closeNested();
        return ParsedExpression.of(operator, operands);
    }

    private @Nullable Operator acceptOperator(Map<String, Operator> operators) {
        Operator operator = operators.get(tokens.peek().symbol());
        if (operator != null) {
            tokens.skip();
        }
        return operator;
    }
}
