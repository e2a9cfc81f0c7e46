/** The last stage: keeps each checkpoint's output in keyed state until its Kafka transaction is committed. */
@NullMarked
package io.eventd.engine.outbox;

import org.jspecify.annotations.NullMarked;
