/** The stages that run keyed stream operators: one for each depth of the plan. */
@NullMarked
package io.eventd.engine.streams;

import org.jspecify.annotations.NullMarked;
