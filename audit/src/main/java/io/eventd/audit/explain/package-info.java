/** Selects the result that `explain` asks for, and describes it. */
@NullMarked
package io.eventd.audit.explain;

import org.jspecify.annotations.NullMarked;
