/** Decides which failures end the job and which restart it. */
@NullMarked
package io.eventd.aggregator.failure;

import org.jspecify.annotations.NullMarked;
