/** What a keyed stage implements, and what it is given when it starts. */
@NullMarked
package io.eventd.engine.stage;

import org.jspecify.annotations.NullMarked;
