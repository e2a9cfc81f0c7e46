/** The values of fields and expressions: null, booleans, exact decimals, text and JSON. */
@NullMarked
package io.eventd.core.value;

import org.jspecify.annotations.NullMarked;
