/** Finds and deletes what one pipeline has stored in Kafka, in Redis and on disk. */
@NullMarked
package io.eventd.cli.destroy;

import org.jspecify.annotations.NullMarked;
