/** The page's data: read from Redis once for all clients, and sent as server-sent events. */
@NullMarked
package io.eventd.dashboard.live;

import org.jspecify.annotations.NullMarked;
