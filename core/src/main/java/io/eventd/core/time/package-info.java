/** Converts timestamp text and epoch numbers to epoch milliseconds. */
@NullMarked
package io.eventd.core.time;

import org.jspecify.annotations.NullMarked;
