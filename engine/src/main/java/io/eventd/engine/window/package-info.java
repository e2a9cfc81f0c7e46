/**
 * Window aggregation: keeps partial aggregates in state, and emits closed windows, live updates and corrections at each
 * barrier.
 */
@NullMarked
package io.eventd.engine.window;

import org.jspecify.annotations.NullMarked;
