/** Starts a real Kafka broker and a real Redis on loopback, as child processes that terminate with this JVM. */
@NullMarked
package io.eventd.embedded;

import org.jspecify.annotations.NullMarked;
