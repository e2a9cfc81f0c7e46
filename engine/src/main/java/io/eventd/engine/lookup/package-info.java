/** The lookup of a table's row as of each row's time. */
@NullMarked
package io.eventd.engine.lookup;

import org.jspecify.annotations.NullMarked;
