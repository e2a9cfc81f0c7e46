/**
 * Locates a job's snapshots, and decides what the next job restores: the latest snapshot, an older savepoint, or
 * nothing.
 */
@NullMarked
package io.eventd.aggregator.restore;

import org.jspecify.annotations.NullMarked;
