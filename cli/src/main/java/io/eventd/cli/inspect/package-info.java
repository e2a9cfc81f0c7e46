/** Reads and formats a pipeline's status, results and dead letters for the command line. */
@NullMarked
package io.eventd.cli.inspect;

import org.jspecify.annotations.NullMarked;
