/** Helpers that the tests of several modules share. */
@NullMarked
package io.eventd.testing;

import org.jspecify.annotations.NullMarked;
