/** The Flink job that turns events into results. {@link io.eventd.aggregator.AggregatorJob} builds its job graph. */
@NullMarked
package io.eventd.aggregator;

import org.jspecify.annotations.NullMarked;
