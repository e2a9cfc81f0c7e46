/** Reads results from Redis, for the dashboard, the commands and the auditor. */
@NullMarked
package io.eventd.redis.client;

import org.jspecify.annotations.NullMarked;
