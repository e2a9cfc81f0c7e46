/** The default pipeline, and a seeded generator of its events. */
@NullMarked
package io.eventd.cli.generate;

import org.jspecify.annotations.NullMarked;
