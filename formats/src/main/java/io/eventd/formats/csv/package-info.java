/** The CSV input format, with detection of the separator, the header row and the decimal separator. */
@NullMarked
package io.eventd.formats.csv;

import org.jspecify.annotations.NullMarked;
