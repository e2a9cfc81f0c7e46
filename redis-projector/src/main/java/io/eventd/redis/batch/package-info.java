/** Converts result records into the argument of one call of {@code apply.lua}. */
@NullMarked
package io.eventd.redis.batch;

import org.jspecify.annotations.NullMarked;
