/** One metric as all stages see it: its context in a subtask, and the hash table of its accumulators. */
@NullMarked
package io.eventd.engine.metric;

import org.jspecify.annotations.NullMarked;
