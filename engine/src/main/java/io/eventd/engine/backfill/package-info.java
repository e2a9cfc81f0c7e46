/** What the stages must know about the backfills of their job. */
@NullMarked
package io.eventd.engine.backfill;

import org.jspecify.annotations.NullMarked;
