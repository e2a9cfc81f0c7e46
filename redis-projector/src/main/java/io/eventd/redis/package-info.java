/**
 * The Redis target of the projector. {@code RedisProjectionTarget} sends batches to {@code apply.lua}. Beside it run
 * {@code JournalWatcher}, {@code BackfillWorker} and {@code StatusReporter}.
 */
@NullMarked
package io.eventd.redis;

import org.jspecify.annotations.NullMarked;
