/** Compares the results of a pipeline on files with the expected results. */
@NullMarked
package io.eventd.cli.regression;

import org.jspecify.annotations.NullMarked;
