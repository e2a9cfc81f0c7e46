package io.eventd.engine.streams;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.result.RejectedException;
import java.util.regex.Pattern;

/** Explains a decimal that Debezium wrote without its schema. It looks like text until an expression needs a number. */
final class DecimalHint {
    private static final Pattern ENCODED_DECIMAL =
            Pattern.compile("\"(?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2}\"|\\{\"scale\":");

    private DecimalHint() {}

    /** Returns {@code rejection} itself, unless such a decimal in a row of {@code node} may be its cause. */
    static RejectedException addTo(RejectedException rejection, StreamNode node) {
        if (node.sources().stream().map(SourceNode::config).noneMatch(DecimalHint::isDebeziumJson)
                || !rejection.detail().contains("a number")
                || !ENCODED_DECIMAL.matcher(rejection.detail()).find()) {
            return rejection;
        }
        return new RejectedException(
                rejection.reason(),
                rejection.detail() + "; if it is a decimal in Base64, set the connector's decimal.handling.mode to"
                        + " string, or its converter's schemas.enable to true");
    }

    private static boolean isDebeziumJson(SourceConfig source) {
        return source.isDebezium() && source.format() instanceof SourceConfig.Format.Json;
    }
}
