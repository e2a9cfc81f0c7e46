/** Serializes results, dead letters and journal entries into the batches that the outbox stores. */
@NullMarked
package io.eventd.engine.output;

import org.jspecify.annotations.NullMarked;
