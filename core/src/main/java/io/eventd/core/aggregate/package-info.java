/** Aggregate functions. Each accumulates events into partial states that merge, in any order, to the same result. */
@NullMarked
package io.eventd.core.aggregate;

import org.jspecify.annotations.NullMarked;
