/** The same job as a user would write it with other tools. Each main class reads a {@link BaselineJobSpec}. */
@NullMarked
package io.eventd.bench.baseline;

import org.jspecify.annotations.NullMarked;
