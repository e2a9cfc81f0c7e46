package io.eventd.core.config;

import java.io.Serializable;
import java.util.Map;

/** The Kafka connection settings. An empty {@code bootstrap} selects an embedded broker. */
public record KafkaSettings(String bootstrap, Map<String, String> properties) implements Serializable {
    /** Omits the properties, which may contain secrets. */
    @Override
    public String toString() {
        return bootstrap;
    }
}
