package io.eventd.projector.delivery;

import io.eventd.projector.Worker;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Sends results to one kind of server. Its methods throw {@link io.eventd.core.RetriableException} with a clause about the
 * server. That message is published in the status, so it must contain no secret and no result.
 */
public interface ResultSender extends AutoCloseable {
    /**
     * Prepares the server, before the first batch and after each batch that was not completed.
     *
     * @return the scope of the offsets. If it differs from the stored one, all retained results are sent again
     */
    String open();

    /**
     * Returns a task that blocks until it has completed or rejected the deliveries, and throws if a retry is needed. If it
     * leaves some pending without throwing, they are sent again at once. One that it has deferred is passed to a later call, apart from the order of the log. Tasks run in order, and none runs after one
     * that left a delivery pending. Only a sender whose requests commute may therefore start them before its task runs.
     *
     * @param deliveries empty once a second while the topics are idle
     */
    Runnable prepareBatch(List<Delivery> deliveries);

    /** Returns instructions for the operator that make the target continue after Kafka has lost results. */
    String describeResetRemedy();

    /** Returns background tasks by thread name. */
    default Map<String, Supplier<Worker>> createWorkers() {
        return Map.of();
    }

    @Override
    void close();
}
