/** The records that a pipeline publishes, results and dead letters, and their encoding. */
@NullMarked
package io.eventd.core.result;

import org.jspecify.annotations.NullMarked;
