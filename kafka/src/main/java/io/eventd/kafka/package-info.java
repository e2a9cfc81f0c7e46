/** The Kafka access that all services share: clients, a pipeline's topics, and its journal. */
@NullMarked
package io.eventd.kafka;

import org.jspecify.annotations.NullMarked;
