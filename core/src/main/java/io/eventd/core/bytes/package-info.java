/** Reusable byte buffers and hash tables, for handling keys and partial aggregates without allocation. */
@NullMarked
package io.eventd.core.bytes;

import org.jspecify.annotations.NullMarked;
