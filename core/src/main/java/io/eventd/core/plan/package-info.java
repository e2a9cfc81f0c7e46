/** The plan of a pipeline: the graph of sources, stream operators and metrics from which the job graph is built. */
@NullMarked
package io.eventd.core.plan;

import org.jspecify.annotations.NullMarked;
