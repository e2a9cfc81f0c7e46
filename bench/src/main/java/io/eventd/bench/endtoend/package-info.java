/** End-to-end benchmarks: Redis throughput, event-to-result latency, the dashboard, and command latency. */
@NullMarked
package io.eventd.bench.endtoend;

import org.jspecify.annotations.NullMarked;
