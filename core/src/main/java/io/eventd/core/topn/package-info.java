/** The bounded top-N buffer that the engine and the dashboard share. */
@NullMarked
package io.eventd.core.topn;

import org.jspecify.annotations.NullMarked;
