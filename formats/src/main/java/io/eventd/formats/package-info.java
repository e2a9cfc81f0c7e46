/** The entry points for reading input in any format: event decoders, event files and missing-field detection. */
@NullMarked
package io.eventd.formats;

import org.jspecify.annotations.NullMarked;
