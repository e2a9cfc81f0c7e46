/** Checks each write to Redis against the output committed to Kafka during a run, and samples the lag. */
@NullMarked
package io.eventd.chaos.invariant;

import org.jspecify.annotations.NullMarked;
