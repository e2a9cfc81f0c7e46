/** Benchmarks of the cost of each feature and of checkpoint growth. They run in one JVM with a capped heap. */
@NullMarked
package io.eventd.bench.feature;

import org.jspecify.annotations.NullMarked;
