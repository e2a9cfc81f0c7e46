/** Two-phase top-N: each key group ranks its own groups, and a second phase merges those partial results. */
@NullMarked
package io.eventd.engine.topn;

import org.jspecify.annotations.NullMarked;
