/** What a keyed stream operator implements, and what its stage gives it. */
@NullMarked
package io.eventd.engine.operator;

import org.jspecify.annotations.NullMarked;
