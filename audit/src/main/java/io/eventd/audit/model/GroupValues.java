package io.eventd.audit.model;

import io.eventd.audit.aggregate.JsonPayloads;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.CheckResult.Match;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueComparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The values of one group in one window.
 *
 * @param passesHaving whether the exact values satisfy {@code having}
 * @param havingIsCertain whether that is independent of sketch errors
 */
record GroupValues(String group, List<Range> values, boolean passesHaving, boolean havingIsCertain)
        implements ExpectedResult.Payload {
    private static final CheckResult WITHIN_SKETCH_ERROR =
            new CheckResult.Unverifiable(UnverifiableReason.SKETCH_ERROR);

    /** An exact value, with the range that sketch errors allow. */
    static final class Range {
        private final String name;
        private final Value exact;
        private @Nullable Value min;
        private @Nullable Value max;
        private final boolean unbounded;

        Range(String name, Value exact, boolean unbounded) {
            this.name = name;
            this.exact = new Value().set(exact);
            this.unbounded = unbounded;
        }

        void widen(Value possible) {
            if (min == null || ValueComparator.compare(possible, min) < 0) {
                min = new Value().set(possible);
            }
            if (max == null || ValueComparator.compare(possible, max) > 0) {
                max = new Value().set(possible);
            }
        }

        Value min() {
            return min == null ? exact : min;
        }

        Value max() {
            return max == null ? exact : max;
        }

        boolean isExact() {
            return isBounded() && ValueComparator.compare(min(), max()) == 0;
        }

        /** A null bound, or an exact value outside the bounds, indicates a divisor whose range includes zero. */
        boolean isBounded() {
            return !unbounded && min().kind() == max().kind() && contains(exact);
        }

        private boolean contains(Value value) {
            return ValueComparator.compare(min(), value) <= 0 && ValueComparator.compare(value, max()) <= 0;
        }

        private boolean accepts(JsonNode actual) {
            return JsonPayloads.areEqual(JsonPayloads.toNode(exact), actual)
                    || (actual.isNumber() && contains(JsonPayloads.toValue(actual)));
        }
    }

    @Override
    public CheckResult verifyAbsent() {
        if (!passesHaving) {
            return Match.ABSENT;
        }
        return havingIsCertain ? new CheckResult.Mismatch(Kind.MISSING, "expected " + this) : WITHIN_SKETCH_ERROR;
    }

    @Override
    public CheckResult verifyPayload(JsonNode payload) {
        if (!passesHaving && havingIsCertain) {
            return new CheckResult.Mismatch(
                    Kind.EXTRA, "found " + JsonPayloads.format(payload) + ", but " + this + " fails having");
        }
        if (payload.size() != values.size()) {
            return CheckResult.ofWrongValue(this, JsonPayloads.format(payload));
        }
        CheckResult checkResult = passesHaving ? Match.VERIFIED : WITHIN_SKETCH_ERROR;
        for (Range value : values) {
            if (!value.accepts(payload.path(value.name))) {
                checkResult = checkResult.combine(
                        value.isBounded()
                                ? CheckResult.ofWrongValue(this, JsonPayloads.format(payload))
                                : WITHIN_SKETCH_ERROR);
            }
        }
        return checkResult;
    }

    ObjectNode addTo(ObjectNode payload) {
        values.forEach(value -> payload.set(value.name, JsonPayloads.toNode(value.exact)));
        return payload;
    }

    @Override
    public String toString() {
        return JsonPayloads.format(addTo(JsonPayloads.NODES.objectNode()));
    }
}
