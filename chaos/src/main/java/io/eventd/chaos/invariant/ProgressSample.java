package io.eventd.chaos.invariant;

/**
 * The progress of a run at one moment.
 *
 * @param lag the number of events that Kafka had acknowledged and whose results were not yet committed
 * @param writeCount the number of writes to result keys so far
 */
public record ProgressSample(long atMillis, long lag, long writeCount) {}
