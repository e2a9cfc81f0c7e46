/** Writes events from files and generators to the input topics, preserving their order. */
@NullMarked
package io.eventd.cli.load;

import org.jspecify.annotations.NullMarked;
