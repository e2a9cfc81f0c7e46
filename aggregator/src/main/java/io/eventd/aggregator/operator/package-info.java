/** Thin Flink operators that run the engine's stages and connect them to keyed state and checkpoint barriers. */
@NullMarked
package io.eventd.aggregator.operator;

import org.jspecify.annotations.NullMarked;
