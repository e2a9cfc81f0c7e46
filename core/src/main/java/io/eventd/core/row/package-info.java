/** The binary form of the rows that keyed operators receive and store. */
@NullMarked
package io.eventd.core.row;

import org.jspecify.annotations.NullMarked;
