/** The connection to Redis, the key layout and the stored formats. */
@NullMarked
package io.eventd.redis.store;

import org.jspecify.annotations.NullMarked;
