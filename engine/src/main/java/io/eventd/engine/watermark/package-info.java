/** The stream time of each partition, and the watermark that follows from all of them at each checkpoint barrier. */
@NullMarked
package io.eventd.engine.watermark;

import org.jspecify.annotations.NullMarked;
