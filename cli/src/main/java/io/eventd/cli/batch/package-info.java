/** Runs complete files through Kafka, the aggregator, the projector and Redis. */
@NullMarked
package io.eventd.cli.batch;

import org.jspecify.annotations.NullMarked;
