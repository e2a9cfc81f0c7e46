/** Whether a pipeline's results are current and why not, and the graph of its sources, streams, metrics and targets. */
@NullMarked
package io.eventd.dashboard.status;

import org.jspecify.annotations.NullMarked;
