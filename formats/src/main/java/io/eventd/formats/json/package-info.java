/** The JSON input format. */
@NullMarked
package io.eventd.formats.json;

import org.jspecify.annotations.NullMarked;
