package io.eventd.aggregator.launch;

/** Is notified of a failure that the job retries: a restart, or a failed checkpoint. */
@FunctionalInterface
public interface JobFailureListener {
    JobFailureListener NONE = (timestampMillis, cause) -> {};

    /** Called on a background thread, a few seconds after {@code timestampMillis}. */
    void onFailure(long timestampMillis, String cause);
}
