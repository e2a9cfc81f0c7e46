/** The result of a chaos run, as text and as HTML. */
@NullMarked
package io.eventd.chaos.report;

import org.jspecify.annotations.NullMarked;
