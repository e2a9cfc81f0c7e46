/** Assigns event times to tumbling and sliding windows. */
@NullMarked
package io.eventd.core.window;

import org.jspecify.annotations.NullMarked;
