/** The entry points that run the job: an in-process cluster, a JobManager, a TaskManager, and {@code flink run}. */
@NullMarked
package io.eventd.aggregator.launch;

import org.jspecify.annotations.NullMarked;
