/**
 * The entries of the journal topic, which record the committed output, the input that it covers, and its definitions.
 */
@NullMarked
package io.eventd.core.journal;

import org.jspecify.annotations.NullMarked;
