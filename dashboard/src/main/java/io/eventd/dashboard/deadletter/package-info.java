/** Filtered pages of a pipeline's dead letters, which are read from Kafka. */
@NullMarked
package io.eventd.dashboard.deadletter;

import org.jspecify.annotations.NullMarked;
