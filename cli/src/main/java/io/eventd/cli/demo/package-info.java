/** The parts of {@code eventd demo}: its pipeline, an event producer, a webhook endpoint and a live view of the results. */
@NullMarked
package io.eventd.cli.demo;

import org.jspecify.annotations.NullMarked;
