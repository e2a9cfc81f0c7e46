/** The cost of each scalar function and operator, without Flink. */
@NullMarked
package io.eventd.bench.function;

import org.jspecify.annotations.NullMarked;
