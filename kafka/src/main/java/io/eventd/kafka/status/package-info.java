/** Computes a pipeline's progress and lag from its journal and the end offsets of its topics. */
@NullMarked
package io.eventd.kafka.status;

import org.jspecify.annotations.NullMarked;
