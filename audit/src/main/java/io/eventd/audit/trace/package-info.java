/** Records the outcome of each row of one result while the reference model runs. */
@NullMarked
package io.eventd.audit.trace;

import org.jspecify.annotations.NullMarked;
