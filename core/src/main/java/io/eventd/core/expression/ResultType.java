package io.eventd.core.expression;

/** The kind of value that an operator or a scalar function returns when its result is not null. */
public enum ResultType {
    BOOLEAN,
    NUMBER,

    /** A number of epoch milliseconds. */
    TIME,

    TEXT,

    /** Any JSON value, including an array or an object. */
    JSON,

    /** One of its arguments, unchanged. */
    ARGUMENT;

    boolean isNumeric() {
        return this == NUMBER || this == TIME;
    }
}
