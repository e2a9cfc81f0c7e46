/** A chaos run: load and faults on a cluster of real processes, with continuous invariant checks and a final audit. */
@NullMarked
package io.eventd.chaos;

import org.jspecify.annotations.NullMarked;
