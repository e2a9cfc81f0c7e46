/** Turns the groups of a window into result records: on time, as live updates, or as corrections. */
@NullMarked
package io.eventd.engine.emit;

import org.jspecify.annotations.NullMarked;
