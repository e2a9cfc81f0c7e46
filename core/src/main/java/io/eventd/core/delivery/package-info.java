/** What the parser of {@code targets} shares with the targets: the placeholders and the field names of a result. */
@NullMarked
package io.eventd.core.delivery;

import org.jspecify.annotations.NullMarked;
