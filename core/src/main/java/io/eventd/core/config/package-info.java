/** The validated configuration of a pipeline, as immutable records. They are never stored as they are. */
@NullMarked
package io.eventd.core.config;

import org.jspecify.annotations.NullMarked;
