package io.eventd.aggregator.source;

import io.eventd.core.OutageLogger;
import io.eventd.core.Throwables;
import java.util.List;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs that the input topics are unreachable, and when they are reachable again. */
final class InputOutageLogger {
    private static final Logger LOG = LoggerFactory.getLogger(InputOutageLogger.class);

    private final String bootstrap;
    private final List<String> topics;
    private final OutageLogger delegate;

    InputOutageLogger(String bootstrap, List<String> topics) {
        this.bootstrap = bootstrap;
        this.topics = topics;
        delegate = new OutageLogger(LOG::warn, "Kafka at " + bootstrap + " is reachable again.");
    }

    void recordFailure(Throwable failure) {
        Throwable cause = Throwables.getRootCause(failure);
        String reason = cause instanceof UnknownTopicOrPartitionException
                ? "no such topic; create it, or correct source.topics"
                : cause.getMessage();
        delegate.recordFailure("Cannot read %s from Kafka at %s (%s). Waiting for it."
                .formatted(String.join(", ", topics), bootstrap, reason));
    }

    void recordSuccess() {
        delegate.recordSuccess();
    }
}
