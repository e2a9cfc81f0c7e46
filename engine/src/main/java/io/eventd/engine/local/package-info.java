/** Runs the stages on the calling thread, with their state on the heap and without Flink or Kafka. */
@NullMarked
package io.eventd.engine.local;

import org.jspecify.annotations.NullMarked;
