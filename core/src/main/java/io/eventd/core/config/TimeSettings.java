package io.eventd.core.config;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * How event time is extracted, and how long windows wait for events. If {@code field} is null, event time is the Kafka
 * record's timestamp.
 */
public record TimeSettings(
        @Nullable String field,
        @Nullable TimeUnit unit,
        @Nullable String format,
        ZoneId zone,
        long outOfOrderMillis,
        long latenessMillis,
        long idleMillis)
        implements Serializable {}
