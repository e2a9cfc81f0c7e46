/**
 * The stages of the job as plain classes, with no dependency on Flink or Kafka. An event passes {@code ingest},
 * optionally {@code dedupe}, then {@code localagg}, {@code window} and {@code outbox}.
 */
@NullMarked
package io.eventd.engine;

import org.jspecify.annotations.NullMarked;
