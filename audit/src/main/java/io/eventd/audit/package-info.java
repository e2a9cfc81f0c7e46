/**
 * Recomputes a pipeline's output from its input topics and compares it with Kafka and Redis. It shares only
 * configuration, decoding and scalar expressions with the engine: no window or aggregate code.
 */
@NullMarked
package io.eventd.audit;

import org.jspecify.annotations.NullMarked;
