/** Times eventd and each baseline from Kafka to committed Kafka, and verifies their results. */
@NullMarked
package io.eventd.bench.comparison;

import org.jspecify.annotations.NullMarked;
