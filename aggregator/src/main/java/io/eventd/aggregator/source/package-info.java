/**
 * The Kafka source. Unlike Flink's KafkaSource, it checkpoints each partition's stream time, and treats a partition as
 * idle only when the broker confirms that it has no lag.
 */
@NullMarked
package io.eventd.aggregator.source;

import org.jspecify.annotations.NullMarked;
