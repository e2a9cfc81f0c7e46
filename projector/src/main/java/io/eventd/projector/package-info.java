/**
 * Delivers a pipeline's committed results to a target. {@link io.eventd.projector.Projector} runs the threads and
 * retries failures, {@code ResultConsumer} is the consumer loop, and each kind of target implements
 * {@link io.eventd.projector.ProjectionTarget}.
 */
@NullMarked
package io.eventd.projector;

import org.jspecify.annotations.NullMarked;
