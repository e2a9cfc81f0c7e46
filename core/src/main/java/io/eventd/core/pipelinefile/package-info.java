/** Parses and validates the pipeline file, and reports all of its errors at once. */
@NullMarked
package io.eventd.core.pipelinefile;

import org.jspecify.annotations.NullMarked;
