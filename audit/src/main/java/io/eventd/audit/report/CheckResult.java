package io.eventd.audit.report;

import io.eventd.audit.report.Discrepancy.Kind;

/** The outcome of one comparison. */
public sealed interface CheckResult {

    enum Match implements CheckResult {
        VERIFIED,
        /** Nothing was expected and nothing was found. This is not counted as verified. */
        ABSENT
    }

    record Unverifiable(UnverifiableReason reason) implements CheckResult {}

    record Mismatch(Kind kind, String detail) implements CheckResult {}

    static CheckResult ofWrongValue(Object expected, Object actual) {
        return new Mismatch(Kind.WRONG, "expected " + expected + ", found " + actual);
    }

    /** Returns the more severe of the two results. */
    default CheckResult combine(CheckResult other) {
        return this instanceof Mismatch || other == Match.VERIFIED ? this : other;
    }
}
