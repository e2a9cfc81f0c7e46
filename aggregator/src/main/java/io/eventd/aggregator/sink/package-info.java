/**
 * The Kafka sink: writes the outbox's batches in one transaction per checkpoint and subtask, and reads back what was
 * committed.
 */
@NullMarked
package io.eventd.aggregator.sink;

import org.jspecify.annotations.NullMarked;
