/** The sequence operator, which orders the rows of each key and evaluates the functions that read earlier rows. */
@NullMarked
package io.eventd.engine.sequence;

import org.jspecify.annotations.NullMarked;
