package io.eventd.core.expression;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.function.IntPredicate;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

/** Compares random expressions, written with only the parentheses that precedence requires, with a reference model. */
class ExpressionModelTest {
    private static final String EVENT = "{\"a\": 3, \"b\": \"-0.25\", \"c\": 9223372036854775807, \"z\": 0}";

    private record Term<T>(String sql, int precedence, T value) {
        String toSqlAtPrecedence(int minPrecedence) {
            return precedence < minPrecedence ? "(" + sql + ")" : sql;
        }
    }

    @Property(seed = "1", tries = 1500)
    void evaluationMatchesReferenceModel(@ForAll long seed) {
        Term<BigDecimal> term = generateNumber(new Random(seed), 4);
        assertThat(ExpressionRunner.evaluate(term.sql, EVENT))
                .as(term.sql)
                .isEqualTo(
                        term.value == null
                                ? "null"
                                : term.value.stripTrailingZeros().toPlainString());
    }

    @Property(seed = "2")
    void likeAgreesWithARegularExpression(
            @ForAll @StringLength(max = 6) @Chars({'a', 'é'}) String text,
            @ForAll @StringLength(max = 5) @Chars({'a', 'é', '%', '_'}) String pattern) {
        assertThat(ExpressionRunner.evaluate("s like '" + pattern + "'", "{\"s\": \"" + text + "\"}"))
                .isEqualTo(
                        String.valueOf(text.matches(pattern.replace("%", ".*").replace('_', '.'))));
    }

    private static Term<BigDecimal> generateNumber(Random random, int depth) {
        if (depth == 0) {
            int index = random.nextInt(6);
            String value = Arrays.asList("3", "-0.25", "9223372036854775807", "0", null, "1.5")
                    .get(index);
            return new Term<>(
                    Arrays.asList("a", "b * 1", "c", "z", "missing", "1.5").get(index),
                    index == 1 ? 6 : 9,
                    value == null ? null : new BigDecimal(value));
        }
        Term<BigDecimal> x = generateNumber(random, depth - 1);
        Term<BigDecimal> y = generateNumber(random, random.nextInt(depth));
        return switch (random.nextInt(8)) {
            case 0 -> combineArithmetic(x, "+", 5, y, BigDecimal::add);
            case 1 -> combineArithmetic(x, "-", 5, y, BigDecimal::subtract);
            case 2 -> combineArithmetic(x, "*", 6, y, BigDecimal::multiply);
            case 3 ->
                combineArithmetic(x, "/", 6, y, (p, q) -> q.signum() == 0 ? null : p.divide(q, MathContext.DECIMAL64));
            case 4 -> combineArithmetic(x, "%", 6, y, (p, q) -> q.signum() == 0 ? null : p.remainder(q));
            case 5 -> new Term<>("coalesce(" + x.sql + ", " + y.sql + ")", 9, x.value == null ? y.value : x.value);
            default -> {
                Term<Boolean> test = generateCondition(random, depth - 1);
                yield new Term<>(
                        "case when %s then %s else %s end".formatted(test.sql, x.sql, y.sql),
                        9,
                        Boolean.TRUE.equals(test.value) ? x.value : y.value);
            }
        };
    }

    private static Term<Boolean> generateCondition(Random random, int depth) {
        if (depth > 0 && random.nextInt(3) > 0) {
            Term<Boolean> p = generateCondition(random, depth - 1);
            Term<Boolean> q = generateCondition(random, depth - 1);
            return switch (random.nextInt(3)) {
                case 0 ->
                    new Term<>(
                            p.toSqlAtPrecedence(1) + " or " + q.toSqlAtPrecedence(1),
                            1,
                            not(and(not(p.value), not(q.value))));
                case 1 ->
                    new Term<>(p.toSqlAtPrecedence(2) + " and " + q.toSqlAtPrecedence(2), 2, and(p.value, q.value));
                default -> new Term<>("not " + p.toSqlAtPrecedence(3), 3, not(p.value));
            };
        }
        Term<BigDecimal> x = generateNumber(random, random.nextInt(depth + 1));
        Term<BigDecimal> y = generateNumber(random, 0);
        Term<BigDecimal> z = generateNumber(random, 0);
        return switch (random.nextInt(5)) {
            case 0 -> new Term<>(x.sql + " is not null", 4, x.value != null);
            case 1 -> new Term<>(x.sql + " < " + y.sql, 4, compare(x, y, order -> order < 0));
            case 2 -> new Term<>(x.sql + " = " + y.sql, 4, compare(x, y, order -> order == 0));
            case 3 ->
                new Term<>(
                        x.sql + " between " + y.sql + " and " + z.sql,
                        4,
                        and(compare(x, y, order -> order >= 0), compare(x, z, order -> order <= 0)));
            default ->
                new Term<>(
                        x.sql + " not in (" + y.sql + ", " + z.sql + ")",
                        4,
                        and(compare(x, y, order -> order != 0), compare(x, z, order -> order != 0)));
        };
    }

    private static Term<BigDecimal> combineArithmetic(
            Term<BigDecimal> x, String operator, int precedence, Term<BigDecimal> y, BinaryOperator<BigDecimal> model) {
        return new Term<>(
                x.toSqlAtPrecedence(precedence) + " " + operator + " " + y.toSqlAtPrecedence(precedence + 1),
                precedence,
                x.value == null || y.value == null ? null : model.apply(x.value, y.value));
    }

    private static Boolean compare(Term<BigDecimal> x, Term<BigDecimal> y, IntPredicate comparisonTest) {
        return (x.value == null || y.value == null) ? null : comparisonTest.test(x.value.compareTo(y.value));
    }

    private static Boolean and(Boolean p, Boolean q) {
        if (Boolean.FALSE.equals(p) || Boolean.FALSE.equals(q)) {
            return false;
        }
        return (p == null || q == null) ? null : true;
    }

    private static Boolean not(Boolean p) {
        return p == null ? null : !p;
    }
}
