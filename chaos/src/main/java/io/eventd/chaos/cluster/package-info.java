/** The processes of a chaos run, the proxies between them, and the clients that query them. */
@NullMarked
package io.eventd.chaos.cluster;

import org.jspecify.annotations.NullMarked;
