/** The reference model: classifies and sorts the input, then computes the expected results and dead letters. */
@NullMarked
package io.eventd.audit.model;

import org.jspecify.annotations.NullMarked;
