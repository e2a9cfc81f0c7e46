/** Turns corrected dead letters into repairs, and determines which dead letters a backfill has resolved. */
@NullMarked
package io.eventd.cli.repair;

import org.jspecify.annotations.NullMarked;
