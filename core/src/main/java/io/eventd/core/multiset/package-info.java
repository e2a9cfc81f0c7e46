/** Sorted multisets of byte strings that can exceed the heap, and the batches of changes that update them. */
@NullMarked
package io.eventd.core.multiset;

import org.jspecify.annotations.NullMarked;
