/** Hash tables, lists and timers, laid out on a key-value store so that they spill to disk and rescale. */
@NullMarked
package io.eventd.engine.state;

import org.jspecify.annotations.NullMarked;
