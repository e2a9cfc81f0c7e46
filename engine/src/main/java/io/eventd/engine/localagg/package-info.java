/**
 * Local aggregation: reduces events to partial aggregates before the shuffle, and turns rejected events into dead
 * letters.
 */
@NullMarked
package io.eventd.engine.localagg;

import org.jspecify.annotations.NullMarked;
