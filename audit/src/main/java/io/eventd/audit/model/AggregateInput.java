package io.eventd.audit.model;

/**
 * The input that one row supplies to one metric.
 *
 * @param originIndex of the source or keyed operator that supplies it, among those that the metric reads
 * @param rowIndex its index among the inputs that its event supplies to this metric
 * @param skippedWindowCount the number of its earliest windows that exclude it
 * @param arguments for each aggregate call, a presence flag followed by the arguments
 */
@SuppressWarnings("ArrayRecordComponent") // Compared by contentEquals.
record AggregateInput(
        int ownerIndex, int originIndex, int rowIndex, String group, long skippedWindowCount, byte[] arguments)
        implements ConsumerInput {}
