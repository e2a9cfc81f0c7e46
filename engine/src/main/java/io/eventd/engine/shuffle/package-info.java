/**
 * The messages between stages. Each is a byte array that is addressed to a key group and usually holds many entries.
 */
@NullMarked
package io.eventd.engine.shuffle;

import org.jspecify.annotations.NullMarked;
