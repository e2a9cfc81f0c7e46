/** Maps each entry of {@code targets} to its implementation. */
@NullMarked
package io.eventd.projector.launch;

import org.jspecify.annotations.NullMarked;
