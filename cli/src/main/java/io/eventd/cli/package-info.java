/** The commands. Each class parses its arguments and delegates to a subpackage or to another module. */
@NullMarked
package io.eventd.cli;

import org.jspecify.annotations.NullMarked;
