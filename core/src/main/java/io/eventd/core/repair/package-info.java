/** The corrections that {@code replay} stores for rejected events, and that backfills read in place of them. */
@NullMarked
package io.eventd.core.repair;

import org.jspecify.annotations.NullMarked;
