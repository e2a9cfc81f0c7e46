/** Streaming JSON parsing with reused parsers, for events and result payloads. */
@NullMarked
package io.eventd.core.json;

import org.jspecify.annotations.NullMarked;
