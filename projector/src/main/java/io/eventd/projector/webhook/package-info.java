/** The target that posts each result to a URL. */
@NullMarked
package io.eventd.projector.webhook;

import org.jspecify.annotations.NullMarked;
