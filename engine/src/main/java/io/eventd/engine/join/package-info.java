/** The interval join. {@link io.eventd.engine.join.JoinOperator} schedules the work, and {@code KeyJoiner} does it. */
@NullMarked
package io.eventd.engine.join;

import org.jspecify.annotations.NullMarked;
