package io.eventd.audit.row;

import io.eventd.core.Limits;
import io.eventd.core.config.Metric;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.StringJoiner;

/** The text of a group, which is also that of a {@code dedupe} id. */
public final class GroupKeys {
    public static final String NULL_PART = "%null";

    private GroupKeys() {}

    /** Throws a {@link RejectedException} if the text is too long. */
    public static String format(List<Value> values) {
        if (values.isEmpty()) {
            return Metric.GLOBAL;
        }
        StringJoiner parts = new StringJoiner(":");
        for (Value value : values) {
            parts.add(
                    value.isNull()
                            ? NULL_PART
                            : ValueText.of(value).replace("%", "%25").replace(":", "%3A"));
        }
        String key = parts.toString();
        if (key.getBytes(StandardCharsets.UTF_8).length > Limits.MAX_VALUE_BYTES) {
            throw new RejectedException(RejectionReason.TOO_LARGE, "group");
        }
        return key;
    }
}
