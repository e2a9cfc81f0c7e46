package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.NamedExpression;
import java.util.List;
import org.jspecify.annotations.Nullable;

record StoredNamedExpression(
        @JsonProperty("name") String name,
        @JsonProperty("expression") String expression) {
    static StoredNamedExpression from(NamedExpression value) {
        return new StoredNamedExpression(value.name(), value.expression());
    }

    static List<StoredNamedExpression> fromAll(List<NamedExpression> values) {
        return values.stream().map(StoredNamedExpression::from).toList();
    }

    /** An omitted list is empty. */
    static List<NamedExpression> toDomain(@Nullable List<StoredNamedExpression> values) {
        return values == null
                ? List.of()
                : values.stream().map(value -> value.toDomain()).toList();
    }

    NamedExpression toDomain() {
        return new NamedExpression(name, expression);
    }
}
