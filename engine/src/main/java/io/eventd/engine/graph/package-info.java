/** Translates a pipeline's plan into the sequence of stages that runs it. */
@NullMarked
package io.eventd.engine.graph;

import org.jspecify.annotations.NullMarked;
