/** The event that passes through the pipeline, the paths to its fields, and the interface that decodes it. */
@NullMarked
package io.eventd.core.event;

import org.jspecify.annotations.NullMarked;
