/** Samples events, and derives a first pipeline file from them. */
@NullMarked
package io.eventd.cli.scaffold;

import org.jspecify.annotations.NullMarked;
