/** The interfaces that an input format implements, and the building blocks that formats share. */
@NullMarked
package io.eventd.formats.spi;

import org.jspecify.annotations.NullMarked;
