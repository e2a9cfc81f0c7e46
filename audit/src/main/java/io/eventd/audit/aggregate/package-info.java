/** The reference implementations of the aggregate functions. */
@NullMarked
package io.eventd.audit.aggregate;

import org.jspecify.annotations.NullMarked;
