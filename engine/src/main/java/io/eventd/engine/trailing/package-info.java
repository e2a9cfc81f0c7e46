/**
 * The state of a trailing window. Each group has its totals for each horizon, and each step has a log of the partial
 * aggregates that are subtracted from those totals when it expires.
 */
@NullMarked
package io.eventd.engine.trailing;

import org.jspecify.annotations.NullMarked;
