/**
 * Prometheus metrics and health checks. All values are read from Kafka and Redis, so they reflect committed state, and
 * any service can report on the whole pipeline.
 */
@NullMarked
package io.eventd.dashboard.monitor;

import org.jspecify.annotations.NullMarked;
