/**
 * What the entries of {@code targets} have in common: offsets in the consumer group, retries with backoff, and the reporting
 * of errors. {@link io.eventd.projector.delivery.SendingTarget} does that for any {@link io.eventd.projector.delivery.ResultSender}.
 */
@NullMarked
package io.eventd.projector.delivery;

import org.jspecify.annotations.NullMarked;
