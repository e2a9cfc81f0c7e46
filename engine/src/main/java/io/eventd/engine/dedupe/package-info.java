/** Deduplication: shuffles events by their dedupe id, across all partitions, and drops the duplicates. */
@NullMarked
package io.eventd.engine.dedupe;

import org.jspecify.annotations.NullMarked;
