/** The stateless steps of a stream, compiled: computed fields, {@code unnest} and {@code where}. */
@NullMarked
package io.eventd.core.stream;

import org.jspecify.annotations.NullMarked;
