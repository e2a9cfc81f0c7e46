/** The reference implementations of tables, lookups, joins and sequences. Each sorts its whole input, and emits only the rows that survive. */
@NullMarked
package io.eventd.audit.operator;

import org.jspecify.annotations.NullMarked;
