/**
 * Compiled metrics: they filter events, evaluate group keys and aggregate arguments, and compute each group's values.
 */
@NullMarked
package io.eventd.core.metric;

import org.jspecify.annotations.NullMarked;
