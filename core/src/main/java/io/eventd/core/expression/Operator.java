package io.eventd.core.expression;

/**
 * The operations that have their own syntax instead of a function name. Constants can be renamed freely: {@link
 * CanonicalText} defines what is stored.
 */
public enum Operator {
    /** Two or more operands, so that the length of a chain does not count as depth. */
    AND,
    /** Two or more operands. */
    OR,
    NOT,
    IS_NULL,
    IS_TRUE,
    IS_FALSE,
    /** {@code case when}: pairs of a condition and a result, then the else result. */
    SEARCHED_CASE,
    /** {@code case x when}: the subject, pairs of a candidate and a result, then the else result. */
    SIMPLE_CASE,
    EQUAL,
    NOT_EQUAL,
    LESS_THAN,
    LESS_THAN_OR_EQUAL,
    GREATER_THAN,
    GREATER_THAN_OR_EQUAL,
    IS_DISTINCT_FROM,
    /** The subject, the lower bound and the upper bound. */
    BETWEEN,
    /** The subject, then the candidates. */
    IN,
    /** The subject, the pattern and the escape character, which is empty if there is none. */
    LIKE,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    UNARY_MINUS,
    UNARY_PLUS,
    CONCAT,
    CAST_TO_NUMBER,
    CAST_TO_TEXT,
    CAST_TO_BOOLEAN,
    /** A factor, then the constant months, days and milliseconds that it multiplies. */
    INTERVAL,
    /** A time, then the operands of an {@link #INTERVAL}. */
    ADD_INTERVAL
}
