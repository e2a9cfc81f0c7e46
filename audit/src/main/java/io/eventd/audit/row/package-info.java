/** Derives rows from events: the reference implementation of computed fields, unnest, filters and unions. */
@NullMarked
package io.eventd.audit.row;

import org.jspecify.annotations.NullMarked;
